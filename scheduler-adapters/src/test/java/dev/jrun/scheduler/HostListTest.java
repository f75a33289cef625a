package dev.jrun.scheduler;

import static dev.jrun.scheduler.HostSlots.UNSTATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostListTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            a,                    a,             '',          -1
            Node-1.ib_0.org:4,    Node-1.ib_0.org, '',        4
            10.0.0.1:0,           10.0.0.1,      '',          0
            ann@a:2,              a,             ann,         2
            ann@example.org@a,    a,             ann@example.org, -1
            ::1,                  ::1,           '',          -1
            fd00::1:2,            fd00::1:2,     '',          -1
            [fd00::1],            fd00::1,       '',          -1
            ann@[fe80::1%ib9]:2,  fe80::1%ib9,   ann,         2
            """)
    void readsEachFormOfHost(String word, String name, String user, int slots) throws InvalidHostsException {
        assertThat(HostList.parse(word)).containsExactly(new HostSlots(new Host(name, user, 0), slots));
    }

    @Test
    void keepsOrderAndRepeatsAndSkipsEmptyItems() throws InvalidHostsException {
        var a = new HostSlots(new Host("a"), UNSTATED);

        assertThat(HostList.parse("a, b:2,,a,\n")).containsExactly(a, new HostSlots(new Host("b"), 2), a);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            -oBatchMode     | the host name '-oBatchMode' begins with '-'
            ann@-a          | the host name '-a' begins with '-'
            -l@a            | the user name '-l' begins with '-'
            a;b             | the host name 'a;b' holds ';'
            a b             | the host name 'a b' holds ' '
            $USER@a         | the user name '$USER' holds '$'
            n[1-2]          | the host name 'n[1-2]' holds '['
            caf\u00c3\u00a9 | holds a character that is not ASCII
            fe80::1%$x      | the IPv6 zone '$x' holds '$'
            a:2:3           | 'a:2:3' is neither a host name nor an IPv6 address
            [a]             | 'a' is neither
            [[::1]]         | '[::1]' is neither
            [::1            | '[::1' is neither
            a:              | the slot count of a is ''
            a:two           | the slot count of a is 'two'
            a:-1            | the slot count of a is '-1'
            a:10000001      | the slot count of a is '10000001'
            a:4294967297    | the slot count of a is '4294967297'
            :2              | the host name is missing
            @a              | the user name is missing
            ,               | the list names no host
            """)
    void refusesWhatIsNotAHost(String list, String problem) {
        assertThatThrownBy(() -> HostList.parse(list))
                .isInstanceOf(InvalidHostsException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void overlongNameIsRefusedInAShortMessage() {
        assertThatThrownBy(() -> HostList.parse("a".repeat(100_000)))
                .message()
                .endsWith("longer than 255 characters")
                .hasSizeLessThan(200);
    }
}
