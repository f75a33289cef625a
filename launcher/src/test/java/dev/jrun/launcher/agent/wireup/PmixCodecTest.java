package dev.jrun.launcher.agent.wireup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.agent.wireup.PmixMessage.Event;
import dev.jrun.launcher.agent.wireup.PmixMessage.Order;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.pmi.RankRequest;
import dev.jrun.pmi.World;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.pmi.libpmix.PmixWorld;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PmixCodecTest {
    private static final byte[] BYTES = {0, -1, 7};
    private static final PmixWorld WORLD = new PmixWorld(
            new World(
                    "job@1",
                    List.of("a", "b"),
                    new int[] {1, 0, 1},
                    List.of(1, 2),
                    9,
                    1,
                    true,
                    "job",
                    Map.of("k", "v")),
            "/proc/1/fd/9",
            4,
            2,
            true,
            List.of(new PmixWorld.Program(List.of("a", "b c"), "/work")),
            List.of(new PmixWorld.Location("0-1", "SK0:CR0-1", 3)));

    private final PmixCodec codec = new PmixCodec();

    @Test
    void everyOrderArrivesAsSent() throws FrameException {
        List<Order> orders = List.of(
                new PmixMessage.Begin(
                        new PmixServer.Libraries(List.of("x", "y"), List.of("z"), "hash"),
                        "/tmp/\u00ff",
                        "/dev/shm/j",
                        WORLD),
                new PmixMessage.Deliver(BYTES),
                new PmixMessage.Add(WORLD),
                new PmixMessage.Remove("job@1"),
                new PmixMessage.Question(1, BYTES),
                new PmixMessage.Reply(2, null),
                new PmixMessage.Answer(3, BYTES),
                new PmixMessage.Finish());
        assertThat(orders).extracting("class").containsOnly((Object[]) Order.class.getPermittedSubclasses());

        orders.forEach(order -> codec.add(PmixCodec.encodeOrder(order)));

        for (Order order : orders) {
            assertThat(codec.nextOrder())
                    .hasSameClassAs(order)
                    .usingRecursiveComparison()
                    .isEqualTo(order);
        }
        assertThat(codec.nextOrder()).isNull();
    }

    @Test
    void everyEventArrivesAsSent() throws FrameException {
        List<Event> events = List.of(
                new PmixMessage.Answer(1, BYTES),
                new PmixMessage.Done(new PmixServer.Contact("/proc/2/fd/7", "5.0.8", Map.of("K", "v"))),
                new PmixMessage.Refused("why"),
                new PmixMessage.Finished(true),
                new PmixMessage.Stepped("job", 3, PmixMessage.Step.FINALIZED),
                new PmixMessage.Aborted("job", 4, -5, "bye"),
                new PmixMessage.Printed("job", 6, BYTES),
                new PmixMessage.MadeFile("job", "/file"),
                new PmixMessage.Failed("job", -1, "problem", "remedy"),
                new PmixMessage.Fence(7, "id", 8, BYTES),
                new PmixMessage.Ask(9, 10, BYTES),
                new PmixMessage.Request(11, "job", 12, new RankRequest.Lookup("name", 13)));
        assertThat(events).extracting("class").containsOnly((Object[]) Event.class.getPermittedSubclasses());

        events.forEach(event -> codec.add(PmixCodec.encodeEvent(event)));

        for (Event event : events) {
            assertThat(codec.nextEvent())
                    .hasSameClassAs(event)
                    .usingRecursiveComparison()
                    .isEqualTo(event);
        }
        assertThat(codec.nextEvent()).isNull();
    }

    @Test
    void orderIsNoEvent() {
        codec.add(PmixCodec.encodeOrder(new PmixMessage.Finish()));

        assertThatThrownBy(codec::nextEvent).isInstanceOf(FrameException.class);
    }
}
