package dev.jrun.transport.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @Test
    void readsValuesInBothSpellingsAndAlwaysMeasuresEightBytes() {
        assertThat(Options.parse(List.of("--sizes=1MiB,0,4k", "--transport", "ucx", "--json", "--time", ".5")))
                .isEqualTo(new Options("ucx", true, false, List.of(0L, 8L, 4096L, 1L << 20), 500_000_000));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --sizes 2G          | up to 1G
            --sizes 9999999999G | up to 1G
            --sizes 8,,16       | not ''
            --time 0            | --time takes seconds
            --time NaN          | --time takes seconds
            --transport         | missing after '--transport'
            --json=no           | unknown option '--json=no'
            """)
    void saysWhatIsWrong(String line, String fault) {
        assertThatThrownBy(() -> Options.parse(List.of(line.split(" ")))).hasMessageContaining(fault);
    }
}
