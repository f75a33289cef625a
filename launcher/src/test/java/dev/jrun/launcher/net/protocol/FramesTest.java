package dev.jrun.launcher.net.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.jrun.env.Rendezvous;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.binding.RecordedMachine;
import dev.jrun.launcher.plan.job.Launches;
import dev.jrun.launcher.plan.job.SpawnInfo;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.pmi.RankRequest;
import dev.jrun.posix.libc.Signal;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FramesTest {
    private static final byte[] BYTES = {0, -1, '\n', 7};
    private static final Failure FAILURE =
            new Failure(3, "rank \u00ff", List.of("a", ""), "try", "rank 1 on a", true, false, List.of());
    static final List<Message> SAMPLES = List.of(
            new Message.Prepare(
                    Launches.of(
                            "-np 5 -host u@a:2,b:1,c:2 -l --fabric ib --grace 3 --stdin 2 -x A=b -wdir /w p q : -n 2 r"),
                    List.of(1, 2),
                    List.of("a,1"),
                    4096),
            new Message.Survey(new Message.Prepare(Launches.of("-host a,b p"), List.of(0, 1), List.of("b,1"), 1)),
            new Message.Planned(
                    new Message.Prepare(Launches.of("-host a --map-by ppr:2:gpu -N 2 p"), List.of(0), List.of(), 1),
                    List.of(3)),
            new Message.Hardware(1, new RecordedMachine("hybrid").report(2), 1),
            new Message.Hardware(2, null, 1),
            new Message.HostAddresses("machine", List.of(0x0A000001, 0xAC110001)),
            new Message.SurveyOver(),
            new Message.Signalled(1, Signal.TERM),
            new Message.Start(2, List.of(0xAC110001), new Rendezvous("10.0.0.1", 20_000)),
            new Message.AddWorld(spawned(Launches.of("-np 1 p"))),
            new Message.DropWorld(3),
            new Message.Reply(1, 2, "port"),
            new Message.Reply(1, 2, null),
            new Message.WorldStateChanged(1, 2, HostState.READY),
            new Message.PrepareFailed(1, 2, FAILURE),
            new Message.Request(1, 2, 3, 4, new RankRequest.Publish("n", "v", true)),
            new Message.Request(1, 2, 3, 4, new RankRequest.Lookup("n", 5)),
            new Message.Request(1, 2, 3, 4, new RankRequest.Unpublish("n")),
            new Message.Request(
                    1,
                    2,
                    3,
                    4,
                    new RankRequest.Spawn(
                            List.of(new RankRequest.Spawn.Command(
                                    "p", List.of("a"), 5, Map.of("h", "i"), Map.of("V", "w"))),
                            Map.of("k", "v"),
                            true)),
            new Message.Prepare(
                    Launches.of("-n 2 --map-by l2cache:2:PE=3 --rank-by numa --cpu-set 1-7 --gpus-per-rank 4 p"),
                    List.of(),
                    List.of(),
                    1),
            new Message.Prepare(
                    Launches.of("-n 2 -genv I_MPI_PIN_PROCS 1,3 -genv I_MPI_PIN_PROCESSOR_EXCLUDE_LIST 2 p"),
                    List.of(),
                    List.of(),
                    1),
            new Message.SendSignal(Signal.USR2, true),
            new Message.Suspend(true),
            new Message.Terminate(Signal.HUP, 1L << 40, true),
            new Message.Idle(),
            new Message.CleanUp(),
            new Message.ReportMissingRank(5, 6, true),
            new Message.Query(3, 1, "a", BYTES, 2, true),
            new Message.Answer(1, 2, BYTES, "b"),
            new Message.Input(BYTES),
            new Message.Credit(Chunk.Stream.STDERR, 9),
            new Message.FenceResult("f", BYTES),
            new Message.StateChanged(2, HostState.DONE),
            new Message.Unreachable(List.of(4, 5), FAILURE),
            new Message.Failed(3, FAILURE),
            new Message.RankDied(3, 7, FAILURE),
            new Message.Notification(-1, new byte[] {1, -2}),
            new Message.Request(1, 2, 3, 4, new RankRequest.Notify(new byte[] {0, 9})),
            new Message.Failed(3, new Failure(14, "lost it", List.of(), "", "", false, true, List.of())),
            new Message.Lost(List.of(4), 5_000, FAILURE),
            new Message.Notice("n", true),
            new Message.Ended(3, 1),
            new Message.WireupProgress(7, 1, 2, 3, 4, 5, List.of(6), true),
            new Message.Output(new Chunk(7, Chunk.Stream.STDERR, BYTES, true)),
            new Message.InputTaken(Long.MAX_VALUE),
            new Message.InputConsumed(1L << 40),
            new Message.Fence("f", 3, 2, BYTES),
            new Message.LeftFences(),
            new Message.Bye(),
            new Message.Modex(1, 2, 3, true, BYTES));

    private static WorldSpec spawned(WorldSpec spec) {
        return new WorldSpec(
                spec.id(), spec.job(), spec.attributes(), new SpawnInfo(3, 1, 2, 9, Map.of("k", "v"), true));
    }

    @Test
    void samplesCoverEveryKindOfMessage() {
        List<Class<?>> kinds = Stream.of(Message.Down.class, Message.Up.class)
                .flatMap(direction -> Stream.of(direction.getPermittedSubclasses()))
                .toList();

        assertThat(SAMPLES).<Class<?>>map(Object::getClass).containsAll(kinds);
    }

    @Property(seed = "1", tries = 50)
    void messagesSurviveAnySplitting(@ForAll @Size(min = 1, max = 5) List<@IntRange(min = 1, max = 400) Integer> sizes)
            throws FrameException {
        var stream = new ByteArrayOutputStream();
        for (Message message : SAMPLES) {
            stream.writeBytes(MessageCodec.encode(message));
            stream.writeBytes(FrameDecoder.heartbeat());
        }
        byte[] bytes = stream.toByteArray();
        var decoder = new FrameDecoder();
        var decoded = new ArrayList<Message>();
        for (int start = 0, piece = 0; start < bytes.length; piece++) {
            int end = Math.min(bytes.length, start + sizes.get(piece % sizes.size()));
            decoded.addAll(feed(decoder, Arrays.copyOfRange(bytes, start, end)));
            start = end;
        }

        assertThat(decoded)
                .usingRecursiveComparison()
                .ignoringAllOverriddenEquals()
                .isEqualTo(SAMPLES);
    }

    @Property(seed = "2", tries = 3000)
    void damagedFrameGivesAMessageOrAClearErrorInBoundedMemory(
            @ForAll @IntRange(max = 1000) int sample, @ForAll @IntRange(max = 1000) int position, @ForAll byte[] junk) {
        byte[] frame = MessageCodec.encode(SAMPLES.get(sample % SAMPLES.size()));
        int start = position % frame.length;
        System.arraycopy(junk, 0, frame, start, Math.min(junk.length, frame.length - start));
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        try {
            assertThat(feed(new FrameDecoder(), frame)).doesNotContainNull();
        } catch (FrameException refusal) {
            assertThat(refusal).hasMessageStartingWith("a frame ");
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8 << 20);
    }

    @Test
    void frameOverTheLimitIsRefusedByItsLengthAlone() {
        byte[] length =
                ByteBuffer.allocate(4).putInt(FrameDecoder.MAX_FRAME_BYTES + 1).array();

        assertThatThrownBy(() -> feed(new FrameDecoder(), length)).hasMessageContaining("over the limit");
    }

    private static List<Message> feed(FrameDecoder decoder, byte[] bytes) throws FrameException {
        decoder.add(bytes);
        var messages = new ArrayList<Message>();
        for (Message message = decoder.next(); message != null; message = decoder.next()) {
            messages.add(message);
        }
        return messages;
    }
}
