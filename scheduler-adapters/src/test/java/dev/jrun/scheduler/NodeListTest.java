package dev.jrun.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.jrun.scheduler.NodeList.Node;
import dev.jrun.scheduler.NodeList.PathFix;
import dev.jrun.scheduler.NodeList.Start;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeListTest {
    private static List<Node> parse(String text, String group) throws InvalidHostsException {
        return NodeList.parse("nodes", text.getBytes(UTF_8), group);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "group main\nhost a ++login ann\nhost b\n",
                "host a login ann\nhost b",
                "\ufeffgroup main\r\nhost a ++login ann\r\nhost b\r\n",
                "GROUP Main\rHost a ++LOGIN ann\rHOST b\r",
                "# two\n\n  group\tmain # the default\n\thost\u00a0a  ++login 'ann'\n #host c\nhost b ++cpus 8 ++speed 2",
                "host ann@a\ngroup other\nhost c\ngroup main\nhost b\nhost B\n"
            })
    void fileAsItIsSavedGivesTheSameHosts(String text) throws InvalidHostsException {
        assertThat(parse(text, "main"))
                .containsExactly(
                        new Node(new Host("a", "ann", 0), "", Start.PLAIN), new Node(new Host("b"), "", Start.PLAIN));
    }

    @Test
    void hostsTakeTheSettingsOfTheirGroupUnlessTheyHaveTheirOwn() throws InvalidHostsException {
        String text = """
                group main ++ext .no
                host a
                group big ++shell "ssh -p 22" ++login ann ++pathfix /home /net ++nice 5
                host b ++setup module load namd ++ext .avx
                host c ++login bob ++pathfix /a /b ++setup 'echo "#1"' ++nice -1
                """;
        var home = new PathFix("/home", "/net");

        assertThat(parse(text, "big"))
                .containsExactly(
                        new Node(
                                new Host("b", "ann", 0),
                                "ssh -p 22",
                                new Start("module load namd", List.of(home), ".avx", "5")),
                        new Node(
                                new Host("c", "bob", 0),
                                "ssh -p 22",
                                new Start("echo \"#1\"", List.of(home, new PathFix("/a", "/b")), "", "-1")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            b                       | nodes:2: the line begins with 'b'
            host                    | nodes:2: 'host' lacks a value
            host b c                | nodes:2: unknown setting 'c'
            host b:4                | nodes:2: a nodelist gives no host a slot count
            host -oProxyCommand=x   | nodes:2: the host name '-oProxyCommand=x' begins with '-'
            host b ++login a;b      | nodes:2: the user name 'a;b' holds ';'
            host b ++login ++nice 1 | nodes:2: '++login' lacks a value
            host b ++nice low       | nodes:2: ++nice is 'low'
            host b ++shell "ssh -x  | nodes:2: the quote after '++shell' is not closed
            host b ++passwd secret  | nodes:2: ++passwd is not supported
            """)
    void badLineIsNamed(String line, String problem) {
        assertThat(catchThrowableOfType(InvalidHostsException.class, () -> parse("host a\n" + line, "main"))
                        .problem())
                .startsWith(problem)
                .doesNotContain("secret");
    }

    @Test
    void missingGroupListsThoseThatThereAre() {
        var refusal = catchThrowableOfType(InvalidHostsException.class, () -> parse("group big\nhost a", "main"));

        assertThat(refusal.problem()).isEqualTo("the nodelist nodes has no host in the group 'main'");
        assertThat(refusal.remedy()).contains("++nodegroup: 'big'");
    }
}
