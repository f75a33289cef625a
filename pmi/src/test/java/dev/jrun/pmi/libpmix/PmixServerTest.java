package dev.jrun.pmi.libpmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.pmi.RecordingListener;
import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.World;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PmixServerTest {
    /** Ranks 0 and 2 run here. The other hosts add nothing to a fence, and know nothing when asked. */
    private static final World WORLD = new World(
            "job",
            List.of("a.west", "idle", "a.east", "10.0.0.1"),
            new int[] {2, 0, 2, 3},
            List.of(1, 3),
            9,
            2,
            false,
            "",
            Map.of());

    private static final PmixWorld.Program PROGRAM = new PmixWorld.Program(List.of("client"), "/");
    private static final PmixWorld DESCRIBED =
            new PmixWorld(WORLD, "", 0, -1, false, List.of(PROGRAM, PROGRAM), List.of());

    private final RecordingListener listener = new RecordingListener() {
        @Override
        public void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released) {
            super.fence(id, hostCount, contribution, released);
            released.accept(contribution);
        }

        @Override
        public void ask(int host, byte[] question, Consumer<byte[]> answered) {
            super.ask(host, question, answered);
            answered.accept(
                    ByteBuffer.allocate(Integer.BYTES).putInt(PmixAbi.NOT_FOUND).array());
        }
    };

    @Test
    void failureSaysWhatEachCandidateGave() {
        assertThatThrownBy(() -> PmixServer.start(
                        libraries("/missing/libpmix.so", "libm.so.6"), DESCRIBED, "", "", listener, Runnable::run))
                .isInstanceOf(PmixUnavailableException.class)
                .hasMessageStartingWith("/missing/libpmix.so: ")
                .hasMessageEndingWith("; libm.so.6: has no function PMIx_Get_version");
    }

    /** One test, because a process can start only one server. */
    @Test
    void realClientsAreServedFromInitToAbort(@TempDir Path directory) throws Exception {
        Path client = CProgram.build("client", directory);
        Files.createDirectory(directory.resolve("session"));
        var answer = new CompletableFuture<byte[]>();
        try (var agentThread = Executors.newSingleThreadExecutor();
                var listenSocket = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {
            var server = PmixServer.start(
                    libraries("/missing", "libpmix.so.2"),
                    DESCRIBED,
                    directory.toString(),
                    directory.toString(),
                    listener,
                    agentThread);
            // Asked before the rank has started, so the answer has to wait for its commit.
            agentThread.execute(() -> server.answer(DirectModex.question(new Proc("job", 2)), answer::complete));
            Thread.ofVirtual().start(() -> relay(listenSocket, server.contact().socketPath()));
            runRanks(client, listenSocket.socket().getLocalPort(), directory);
            assertThat(answer.get(60, TimeUnit.SECONDS))
                    .startsWith(0, 0, 0, 0)
                    .asString()
                    .contains("card of 2");
        }

        assertThat(directory.resolve("0")).hasContent("size 4 universe 9 app 0 local 0 peers 0,2 got card of 2");
        assertThat(directory.resolve("2")).hasContent("size 4 universe 9 app 1 local 1 peers 0,2 got card of 0");
        assertThat(listener.events)
                .containsSubsequence("joined 0", "awaits 0", "fence pmix.fence.all of 0", "asked 3", "finalized 0")
                .containsSubsequence("joined 2", "printed 2: help\n", "aborted 2 with 7: bye");
        // Rank 0 names ranks 0 and 1 in both orders.
        List<String> ofSubset = listener.events.stream()
                .filter(event -> event.endsWith(" of 2"))
                .toList();
        assertThat(ofSubset).containsExactly(ofSubset.getFirst(), ofSubset.getFirst());
    }

    private static PmixServer.Libraries libraries(String... candidates) {
        return new PmixServer.Libraries(List.of(candidates), List.of(), PmixServer.PRIVATE_STORE);
    }

    /** Stands in for the agent, since clients speak only TCP. */
    private static void relay(ServerSocketChannel listenSocket, String socketPath) {
        try {
            while (true) {
                SocketChannel rank = listenSocket.accept();
                SocketChannel server = SocketChannel.open(UnixDomainSocketAddress.of(socketPath));
                Thread.ofVirtual().start(() -> copy(rank, server));
                Thread.ofVirtual().start(() -> copy(server, rank));
            }
        } catch (IOException closed) {
            // The test is over, or its ranks fail to connect.
        }
    }

    private static void copy(SocketChannel from, SocketChannel to) {
        try {
            Channels.newInputStream(from).transferTo(Channels.newOutputStream(to));
            to.shutdownOutput();
        } catch (IOException gone) {
            // The rank has exited.
        }
    }

    private static void runRanks(Path client, int port, Path directory) throws Exception {
        var ranks = new ArrayList<Process>();
        try {
            for (int rank : List.of(0, 2)) {
                var builder = new ProcessBuilder(client.toString())
                        .redirectOutput(
                                directory.resolve(Integer.toString(rank)).toFile())
                        .redirectError(ProcessBuilder.Redirect.INHERIT);
                builder.environment().putAll(StartupEnvironment.common(WORLD, port));
                builder.environment().putAll(StartupEnvironment.ofRank(rank, -1));
                ranks.add(builder.start());
            }
            for (Process rank : ranks) {
                assertThat(CProgram.exitStatus(rank)).isZero();
            }
        } finally {
            ranks.forEach(Process::destroyForcibly);
        }
    }
}
