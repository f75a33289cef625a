package dev.jrun.transport.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MatcherTest {
    private final class Message implements Matcher.Early {
        private final int sender;
        private final int tag;

        Message(int sender, int tag) {
            this.sender = sender;
            this.tag = tag;
        }

        @Override
        public int sender() {
            return sender;
        }

        @Override
        public int tag() {
            looks++;
            return tag;
        }
    }

    private int looks;
    private final Matcher<Message> matcher = new Matcher<>();

    private static Operation receive(int peer, int tag) {
        var receive = new Operation();
        receive.start(peer, tag, 0, 0);
        return receive;
    }

    @Test
    void aReceiveFromOneRankLooksAtNoOthersMessages() {
        for (int i = 0; i < 100; i++) {
            matcher.keep(new Message(1, 1));
        }
        var wanted = new Message(2, 1);
        matcher.keep(wanted);

        assertThat(matcher.post(receive(2, 1))).isSameAs(wanted);
        assertThat(looks).isOne();
    }

    @Test
    void eachMessageIsTakenOnceAndTheOldestFirst() {
        List<Message> messages = List.of(new Message(2, 1), new Message(1, 1), new Message(2, 1), new Message(1, 1));
        messages.forEach(matcher::keep);

        assertThat(matcher.post(receive(1, 1))).isSameAs(messages.get(1));
        assertThat(matcher.post(receive(Operation.ANY_PEER, 1))).isSameAs(messages.get(0));
        assertThat(matcher.post(receive(2, 1))).isSameAs(messages.get(2));
        assertThat(matcher.unclaimed()).containsExactly(messages.get(3));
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
