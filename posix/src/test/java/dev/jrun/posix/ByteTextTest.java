package dev.jrun.posix;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ByteTextTest {
    @Property(seed = "1", tries = 200)
    void anyBytesSurvive(@ForAll byte[] bytes) {
        assertThat(ByteText.bytes(ByteText.of(bytes))).isEqualTo(bytes);
    }

    @Test
    void unicodeIsHeldAsItsUtf8Bytes() {
        assertThat(ByteText.fromUnicode("\u00e9")).isEqualTo("\303\251");
        assertThat(ByteText.toUnicode("\303\251\377")).isEqualTo("\u00e9\ufffd");
    }

    @Test
    void printableKeepsTextInAnyScript() {
        String text = ByteText.fromUnicode("caf\u00e9 \u8ba1\u7b97 \ud83d\ude80");

        assertThat(ByteText.printable(text)).isEqualTo(text);
    }

    @Test
    void printableEscapesWhatATerminalWouldObey() {
        assertThat(ByteText.printable("a\n\r\t\033[2J")).isEqualTo("a\\n\\r\\t\\x1b[2J");
        assertThat(ByteText.printable(ByteText.fromUnicode("\u009b\u202e"))).isEqualTo("\\xc2\\x9b\\xe2\\x80\\xae");
    }

    @Test
    void printableShowsInvalidBytes() {
        assertThat(ByteText.printable("\377a\342\202")).isEqualTo("\\xffa\\xe2\\x82");
    }

    @Property(seed = "1", tries = 500)
    void printableIsAlwaysOneLineOfValidUtf8(@ForAll byte[] bytes) {
        String printable = ByteText.printable(ByteText.of(bytes));
        String characters = ByteText.toUnicode(printable);

        assertThat(ByteText.fromUnicode(characters)).isEqualTo(printable);
        assertThat(characters).doesNotContainPattern("\\p{Cc}|\\p{Cf}");
    }
}
