package dev.jrun.launcher.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.cli.RingRefusal.GoesCold;
import dev.jrun.launcher.job.Job;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingOptionsTest {
    private static final List<HostSlots> HOSTS =
            List.of(new HostSlots(new Host("a"), 2), new HostSlots(new Host("b"), 2));

    private final Shell shell = new Shell();

    private void inMemberOf(String ring, Map<String, Integer> busy) {
        shell.ring = new RingOffer.Warm(ring, HOSTS, busy, host -> host.name().matches("[ab]"));
    }

    private void declined(String... lines) {
        shell.ring = new RingOffer.Cold(String.join("\n", lines));
    }

    private static String refusal(String ring, String reason, List<HostSlots> hosts) {
        return new RingRefusal(ring, reason, hosts).line();
    }

    private List<String> warnings(String line) {
        return ((Request.Launch) shell.request(line)).warnings();
    }

    /** The host of each rank, as "a a b". */
    private String places(String line) {
        Job job = shell.job(line);
        var names = new ArrayList<String>();
        for (int rank = 0; rank < job.placement().size(); rank++) {
            names.add(job.hostName(job.placement().hostOf(rank)));
        }
        return String.join(" ", names);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            0, app,                   a a b b
            0, -np 3 app,             a a b
            1, -np 3 app,             a b b
            2, -np 2 app,             b b
            2, -np 3 app,             b b a
            2, app,                   a a b b
            2, -np 2 -ppn 1 app,      b a
            2, -np 2 -host a app,     a a
            1, -np 1 app : -np 2 app, a b b
            """)
    void jobThatNamesNoHostTakesTheRingsFreeSlots(int ranksOnA, String line, String places) {
        inMemberOf("default", ranksOnA == 0 ? Map.of() : Map.of("a", ranksOnA));

        assertThat(places(line)).isEqualTo(places);
    }

    @Test
    void ringOfThisHostAloneLeavesThePlacementAsWithoutOne() {
        String without = places("app");
        var own = new HostSlots(new Host(shell.hostName), HostSlots.UNSTATED);
        shell.ring = new RingOffer.Warm("default", List.of(own), Map.of(shell.hostName, 1), _ -> true);

        assertThat(places("app")).isEqualTo(without);
    }

    @Test
    void charmsLocalIsWarmAndStaysOnThisHost() {
        shell.ring = new RingOffer.Warm("default", HOSTS, Map.of(), _ -> true);

        assertThat(places("++local +p1 app")).isEqualTo(shell.hostName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--no-ring", "--launcher ssh", "--launcher fork", "--ring other"})
    void memberLeavesAJobThatAsksForSomethingElse(String option) {
        inMemberOf("default", Map.of());

        assertThatThrownBy(() -> shell.job(option + " app")).isInstanceOf(GoesCold.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-np 2 -host a,c app", "-np 1 -host a:1,c:1 app"})
    void memberLeavesAJobThatUsesOrMayUseAnotherHost(String line) {
        inMemberOf("default", Map.of());

        assertThatThrownBy(() -> shell.job(line)).isInstanceOf(GoesCold.class).hasMessageEndingWith("no member on c");
    }

    @Test
    void optionNamesTheRingBeforeTheVariableDoes() {
        inMemberOf("big", Map.of());
        shell.environment.put(RingOffer.NAME_VARIABLE, "big");

        assertThat(warnings("app")).isEmpty();
        assertThat(warnings("-v --launcher RING app")).contains("launcher: ring, a warm launch on big");
        assertThatThrownBy(() -> shell.job("--ring default app")).isInstanceOf(GoesCold.class);
    }

    @Test
    void coldLaunchSaysWhyOnlyWhenAskedOrWhenARingWasNamed() {
        declined("");

        assertThat(warnings("app")).isEmpty();
        assertThat(warnings("-v app")).contains("a cold launch, since you have no ring on login.example.org");
        assertThat(warnings("-v -r ssh app")).contains("a cold launch, since -r asks for ssh");
        assertThat(warnings("--ring big app"))
                .containsExactly("a cold launch, since you have no ring named big on login.example.org");
    }

    @Test
    void declinedJobHasTheRingsHostsUnlessItAskedForNoRing() {
        declined(refusal("default", "it is odd", HOSTS));

        assertThat(places("-np 3 app")).isEqualTo("a a b");
        assertThat(places("--no-ring -np 1 app")).isEqualTo(shell.hostName);
    }

    @Test
    void reasonIsThatOfTheJobsOwnRing() {
        declined(
                "one does not answer",
                refusal("default", "it is another allocation's", List.of()),
                refusal("big", "it is big", HOSTS),
                refusal("default", "it is odd", HOSTS),
                refusal("default", "it is a third allocation's", List.of()));

        assertThat(warnings("-v app")).contains("a cold launch, since it is odd");
        assertThat(warnings("--ring small app")).containsExactly("a cold launch, since one does not answer");
    }

    @Test
    void launcherRingFailsWhereTheJobWouldGoCold() {
        declined(refusal("default", "it is odd", HOSTS));

        assertThat(shell.refusal("--launcher ring app").problem()).isEqualTo("--launcher ring: it is odd");
        assertThat(shell.refusal("--launcher ring --no-ring app").problem()).contains("--no-ring was given");
    }

    @Test
    void refusalSurvivesItsLine() {
        List<HostSlots> hosts =
                List.of(new HostSlots(new Host("fe80::1", "ann", 2222), HostSlots.UNSTATED), HOSTS.getFirst());

        assertThat(RingRefusal.parse(refusal("big", "a\tfile\nname", hosts)))
                .isEqualTo(new RingRefusal("big", "a file name", hosts));
    }
}
