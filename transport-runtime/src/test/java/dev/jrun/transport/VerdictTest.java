package dev.jrun.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.transport.backend.UnavailableException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final Finding MISSING = Finding.unavailable(new UnavailableException("no library"));

    private static Verdict judge(List<Finding> findings, String... settings) {
        return Verdict.of(findings, rank -> "n" + rank / 2, List.of(settings));
    }

    @Test
    void worksOnlyIfItWorksForAll() {
        assertThat(judge(List.of(Finding.WORKS, Finding.WORKS)).works()).isTrue();
        assertThat(judge(List.of(Finding.WORKS, Finding.WORKS, MISSING)))
                .isEqualTo(new Verdict("on n1: no library", false));
    }

    @Test
    void hostsThatAgreeShareALine() {
        assertThat(judge(Collections.nCopies(2000, MISSING)).why())
                .isEqualTo("on n0, n1, n2, n3 and 996 more: no library");
    }

    @Test
    void staysShortWhenEveryHostDiffers() {
        List<Finding> findings = IntStream.range(0, 2000)
                .mapToObj(rank -> Finding.unreachable("no answer", "address " + rank / 2))
                .toList();

        assertThat(judge(findings).why().lines()).hasSize(10).endsWith("  other hosts: 992 more such lines");
    }

    @Test
    void aSettingThatFailsIsNamedAndNothingStandsIn() {
        var findings =
                List.of(Finding.WORKS, Finding.unreachable("a to b", "has x"), Finding.unreachable("b to a", "has y"));

        assertThat(judge(findings, "UCX_TLS=ud")).isEqualTo(new Verdict("""
                UCX_TLS=ud leaves no way between the ranks
                  a to b
                  n0: has x
                  n1: has y""", true));
        assertThat(judge(findings).isFinal()).isFalse();
    }
}
