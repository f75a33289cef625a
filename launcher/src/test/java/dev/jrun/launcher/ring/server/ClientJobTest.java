package dev.jrun.launcher.ring.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.WithPlugins;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FakeSpawner;
import dev.jrun.launcher.base.loop.FakeSpawner.FakeRank;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.plan.job.RingRefusal;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Directories;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A member's side of a warm job, from the client's request to its answer. The ranks are fakes, and all else is real. */
@ExtendWith(WithPlugins.class)
class ClientJobTest {
    private static final String SOURCES = "0123456789abcdef".repeat(2);

    private final FakeRing ring = new FakeRing();
    private final JobThread thread = new JobThread(ring);
    private final EventLoop loop = thread.loop();
    private final FakeSpawner spawner = new FakeSpawner(loop);
    private final Descriptors.Pair sockets = Sockets.pair();

    @TempDir
    Path directory;

    private interface Program {
        void run(FakeRank rank) throws Errno;
    }

    ClientJobTest() throws Errno {}

    @BeforeEach
    void limitTheJob() {
        ring.loop = loop;
        loop.after(30_000, () -> {
            throw new AssertionError("the job did not end");
        });
    }

    @AfterEach
    void removeWhatTheCleanupProcessWould() {
        ring.announced.stream().flatMap(List::stream).forEach(claim -> {
            String sharedMemory = "/dev/shm/jrun-" + claim.jobId() + ".0.shm";
            FileSystem.remove(sharedMemory + "/cleanup");
            Directories.removeIfEmpty(sharedMemory);
        });
        loop.close();
        Descriptors.close(sockets.writer());
    }

    @Test
    void jobRunsWithTheClientsArgumentsEnvironmentAndStreams() throws Throwable {
        ranksRun(rank -> {
            rank.write(1, "out\n");
            rank.write(2, "err\n");
            rank.exit(0);
        });

        String replies = serve("jrun --lost-after 70 -np 2 /bin/sh \377");

        assertThat(replies).matches("H*R\0\0\0" + (char) 70 + "H*X\0");
        assertThat(spawner.ranks).hasSize(2).allSatisfy(rank -> {
            assertThat(rank.arguments()).containsExactly("/bin/sh", "\377");
            assertThat(rank.environment()).contains("OF_CLIENT=1").doesNotContain("OF_MEMBER=1");
        });
        assertThat(written("stdout")).isEqualTo("out\nout\n");
        assertThat(written("stderr")).isEqualTo("err\nerr\n");
    }

    @Test
    void failedJobGivesItsStatusAndItsSlotsBack() throws Throwable {
        ranksRun(rank -> rank.exit(3));

        assertThat(serve("jrun -np 1 /bin/sh")).endsWith("X\3");

        assertThat(written("stderr")).contains("rank 0", "exited with status 3");
        assertThat(ring.announced.getFirst())
                .extracting(RingView.Claim::ranks)
                .containsExactly(Map.of(Processes.hostName(), 1));
        assertThat(ring.announced.getLast()).isEmpty();
    }

    @Test
    void clientThatHangsUpEndsTheJobAndFreesItsSlots() throws Throwable {
        ranksRun(_ -> Sockets.stopSending(sockets.writer()));

        assertThat(serve("jrun -np 1 /bin/sh")).doesNotContain("X");

        assertThat(spawner.ranks).hasSize(1);
        assertThat(ring.announced.getLast()).isEmpty();
        assertThat(written("stderr")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"/opt/bin/jrun, 3", "/opt/bin/charmrun, 1"})
    void commandsNameDecidesTheDefaultCountOfRanks(String command, int rankCount) throws Throwable {
        ranksRun(rank -> rank.exit(0));

        assertThat(serve(command + " /bin/sh")).endsWith("X\0");

        assertThat(spawner.ranks).hasSize(rankCount);
    }

    @Test
    void badOptionIsReportedByTheMember() throws Throwable {
        assertThat(serve("jrun --no-such-option /bin/sh")).isEqualTo("X" + (char) 125);

        assertThat(written("stderr")).startsWith("jrun: ").contains("--no-such-option");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jrun ps                                 | false | ''
            mpdtrace                                | false | ''
            jrun --no-ring /bin/sh                  | true  | ''
            jrun --ring other /bin/sh               | true  | ''
            jrun -hostfile /dev/stdin /bin/sh       | true  | only your own process can read /dev/stdin
            jrun -outfile-pattern /dev/fd/7 /bin/sh | true  | only your own process can write /dev/fd/7
            """)
    void whatOnlyAColdLaunchCanDoIsDeclinedUntouched(String line, boolean servesCaller, String reason)
            throws Throwable {
        assertThat(serve(line)).isEqualTo("D" + new RingRefusal("default", reason, servesCaller).line());

        assertThat(spawner.ranks).isEmpty();
        assertThat(ring.announced).isEmpty();
        assertThat(written("stdout") + written("stderr")).isEmpty();
    }

    @Test
    void callerFromAnotherAllocationIsDeclined() throws Throwable {
        ring.refusal = "another allocation";

        assertThat(serve("jrun /bin/sh"))
                .isEqualTo("D" + new RingRefusal("default", "another allocation", false).line());
    }

    @Test
    void requestThatIsCutShortStartsNothing() throws Throwable {
        byte[] request = FakeClient.request(List.of("jrun", "/bin/sh"), "A=1");
        send(Arrays.copyOf(request, request.length - 1));
        Sockets.stopSending(sockets.writer());

        assertThatThrownBy(this::connect).isInstanceOf(ClientConnection.Gone.class);
    }

    private void ranksRun(Program program) {
        spawner.onStart = rank -> loop.execute(() -> {
            try {
                program.run(rank);
            } catch (Errno error) {
                throw new AssertionError(error);
            }
        });
    }

    /** Runs the job to its end, and returns what the member has sent after its greeting. */
    private String serve(String commandLine) throws Throwable {
        send(FakeClient.request(List.of(commandLine.split(" ")), "OF_CLIENT=1"));
        var member = new ProcessContext(loop, spawner, Map.of("OF_MEMBER", "1"), "/no/jrun", null);
        new ClientJob(thread, ring, new RunningJobs(ring), new HeapBudget(), connect())
                .run(member, new CallerAttributes(member, ring, "/no/jrun-step"));
        String replies = ByteText.of(Descriptors.readBlocking(sockets.writer(), 4096));
        assertThat(replies).startsWith(SOURCES);
        return replies.substring(SOURCES.length());
    }

    private ClientConnection connect() throws Errno {
        return ClientConnection.open(loop, sockets.reader(), SOURCES, "/no/jrun");
    }

    private void send(byte[] request) throws Throwable {
        int stdin = FileSystem.openNull();
        int stdout = FileSystem.create(directory + "/stdout");
        int stderr = FileSystem.create(directory + "/stderr");
        FakeClient.send(sockets.writer(), request, stdin, stdout, stderr);
        List.of(stdin, stdout, stderr).forEach(Descriptors::close);
    }

    private String written(String stream) {
        return FileSystem.readOrEmpty(directory + "/" + stream);
    }
}
