package dev.jrun.transport.backend;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MatcherTest {
    private record Message(int sender, int tag) implements Matcher.Early {}

    private final Matcher<Message> matcher = new Matcher<>();

    private static Operation receive(int peer, int tag) {
        var receive = new Operation();
        receive.start(peer, tag, 0, 0);
        return receive;
    }

    /** Or another rank's death would end it, and the message that it is in the middle of would be lost. */
    @Test
    void aReceiveFromAnyRankNamesItsSenderOnceItIsMatched() {
        Operation first = receive(Operation.ANY_PEER, 1);
        Operation second = receive(Operation.ANY_PEER, 1);

        matcher.post(first);
        matcher.arrived(3, 1);
        matcher.keep(new Message(4, 1));
        matcher.post(second);

        assertThat(first.peer()).isEqualTo(3);
        assertThat(second.peer()).isEqualTo(4);
    }
}
