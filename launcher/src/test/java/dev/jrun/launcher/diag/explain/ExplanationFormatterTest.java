package dev.jrun.launcher.diag.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.base.error.Failure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** From what ranks have left, through each host's answer, to the paragraph. Rank 0 on h0 is the first to fail. */
class ExplanationFormatterTest {
    private static final String DAPL = "dapl fabric is not available";
    private static final String RETRY = "Transport retry count exceeded on mlx5_0:1/IB";
    private static final String RESET = "Connection reset by remote peer";
    private static final String OPENIB = "WARNING: There was an error initializing an OpenFabrics device.";
    private static final String NEGATIVE = "Info: Benchmark time: 16 CPUs -0.03 s/step";
    private static final String UNSURE = "  this may not be why the job ended";

    private final Map<String, List<RankOutputTails.Rank>> hosts = new LinkedHashMap<>();
    private Function<String, CheckResult> found = _ -> CheckResult.NONE;
    private String jrunsRemedy = "";
    private int rankCount;

    @Test
    void ranksAndHostsThatAgreeShareOneParagraph() {
        for (int rank = 0; rank < 16; rank++) {
            rank("h" + rank / 8, rank < 3, 0, "[" + rank + "] " + DAPL);
        }
        found = _ -> CheckResult.confirms("only u1.1");

        assertThat(lines(FailureKind.RANK_FAILED))
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("16 ranks on h0, h1 printed: [0] " + DAPL),
                        line -> assertThat(line).startsWith("  meaning: Intel MPI"),
                        line -> assertThat(line).isEqualTo("  found on h0, h1: only u1.1"),
                        line -> assertThat(line).startsWith("  confirmed cause: No dat.conf"),
                        line -> assertThat(line).startsWith("  try: Install DAPL"));
    }

    @Test
    void staysAFewLinesAtAnySizeAndLeadsWithTheHostAtFault() {
        for (int host = 0; host < 100; host++) {
            rank("h" + host, true, 0, DAPL);
        }
        found = host -> host.equals("h77") ? CheckResult.confirms("bad") : CheckResult.against("fine on " + host);

        assertThat(lines(FailureKind.RANK_FAILED))
                .hasSize(8)
                .contains("  found on h77: bad", "  not shown: what was found on 97 more hosts")
                .anyMatch(line -> line.contains("confirmed cause"));
    }

    @Test
    void causeIsOnlyLikelyUntilACheckConfirmsIt() {
        rank("h0", true, 0, DAPL);

        assertThat(text(FailureKind.RANK_FAILED)).contains("likely cause").doesNotContain("confirmed", "found on");
    }

    @Test
    void findingAgainstTheUsualCauseChangesTheAdvice() {
        rank("h0", true, 0, DAPL);
        found = _ -> CheckResult.against("has u2.0");

        assertThat(text(FailureKind.RANK_FAILED))
                .contains("probably not the cause", "I_MPI_DEBUG")
                .doesNotContain("likely", "Install DAPL");
    }

    @Test
    void checkThatFailsCostsOnlyItsFinding() {
        rank("h0", true, 0, DAPL);
        found = _ -> {
            throw new IllegalStateException("broken");
        };

        assertThat(text(FailureKind.RANK_FAILED)).contains("the check failed", "likely cause");
    }

    @Test
    void causeOnAnotherHostWinsOverTheFirstRanksLostConnection() {
        rank("h0", true, 0, RESET);
        rank("h1", false, 0, "socket: Too many open files");

        assertThat(text(FailureKind.RANK_FAILED))
                .startsWith("rank 1 on h1 printed: socket")
                .doesNotContain(RESET, UNSURE);
    }

    @Test
    void peersCrashWinsOverTheFabric() {
        rank("h0", true, 6, RETRY);
        rank("h1", true, 11, "");

        assertThat(text(FailureKind.RANK_FAILED))
                .contains("likely cause: rank 1 on h1 failed too", "SIGSEGV")
                .doesNotContain("UCX_TLS");
    }

    @Test
    void whatOthersPrintAfterAnUnknownFailureIsNotItsCause() {
        rank("h0", true, 11, "matrix is singular");
        rank("h1", true, 6, RETRY);
        rank("h1", true, 0, RESET);
        rank("h1", false, 0, "socket: Too many open files");

        assertThat(lines(FailureKind.RANK_FAILED)).isEmpty();
    }

    @Test
    void errorOfARankThatFailedLaterIsGivenWithADoubt() {
        rank("h0", true, 0, "matrix is singular");
        rank("h1", true, 0, DAPL);

        assertThat(lines(FailureKind.RANK_FAILED)).startsWith("rank 1 on h1 printed: " + DAPL, UNSURE);
    }

    @Test
    void warningIsMentionedOnlyAfterATimeoutAndWithADoubt() {
        rank("h0", true, 0, OPENIB + "\nmatrix is singular");

        assertThat(lines(FailureKind.RANK_FAILED)).isEmpty();
        assertThat(lines(FailureKind.INTERRUPT)).isEmpty();
        assertThat(lines(FailureKind.TIMEOUT)).contains(UNSURE);
    }

    @Test
    void symptomIsGivenWithADoubtAndYieldsToAnError() {
        rank("h0", true, 0, NEGATIVE);
        assertThat(lines(FailureKind.RANK_FAILED)).startsWith("rank 0 on h0 printed: " + NEGATIVE, UNSURE);

        rank("h1", true, 0, DAPL);
        assertThat(text(FailureKind.RANK_FAILED)).contains(DAPL).doesNotContain(NEGATIVE);
    }

    @Test
    void hangIsExplainedByAnyRankButNotByALostConnection() {
        rank("h0", false, 0, RESET);
        assertThat(lines(FailureKind.TIMEOUT)).isEmpty();

        rank("h1", false, 0, RETRY);
        assertThat(text(FailureKind.TIMEOUT)).contains(RETRY, "likely cause").doesNotContain(UNSURE);
    }

    @Test
    void killIsExplainedUnlessTheReportHasDoneSo() {
        rank("h0", true, 9, "");
        rank("h1", false, 0, "./run.sh: line 4: 42 Killed ./app");
        assertThat(lines(FailureKind.RANK_FAILED)).startsWith("about SIGKILL, which killed rank 0 on h0:");

        jrunsRemedy = "Ask for more memory.";
        assertThat(lines(FailureKind.RANK_FAILED)).isEmpty();
    }

    private void rank(String host, boolean failed, int signal, String output) {
        hosts.computeIfAbsent(host, _ -> new ArrayList<>())
                .add(new RankOutputTails.Rank(
                        "rank " + rankCount++ + " on " + host, 0, failed, signal, output, 1, "", ""));
    }

    private String text(FailureKind ending) {
        return String.join("\n", lines(ending));
    }

    private List<String> lines(FailureKind ending) {
        var cause = ending == FailureKind.RANK_FAILED
                ? new Failure(1, "rank 0 on h0 failed", List.of(), jrunsRemedy, "rank 0 on h0", true, false, List.of())
                : new Failure(1, "it hung", jrunsRemedy);
        var query = new KnownErrorsQuery(ending, cause.rank(), List.of());
        var seen = new ArrayList<ExplanationFormatter.Seen>();
        hosts.forEach((host, ranks) -> {
            for (ErrorMatch sent : ErrorScan.matches(query, ranks, (_, _, _) -> found.apply(host))) {
                seen.add(new ExplanationFormatter.Seen(host, sent));
            }
        });
        return new ExplanationFormatter(ErrorCatalog.of(List.of()), ending, cause, seen).lines();
    }
}
