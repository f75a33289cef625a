package dev.jrun.launcher.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.command.Shell;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.job.RingRefusal;
import dev.jrun.launcher.plan.job.RingRefusal.ColdFallbackException;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingOptionsTest {
    private static final List<HostSlots> HOSTS =
            List.of(new HostSlots(new Host("a"), 2), new HostSlots(new Host("b"), 2));

    private static final RingHosts WHOLE = new RingHosts(HOSTS, List.of(), false, Map.of());
    private static final List<HostSlots> LOST = List.of(new HostSlots(new Host("c"), 2));

    private final Shell shell = new Shell();

    private void inMemberOf(String ring) {
        shell.ring = new RingAvailability.Warm(ring, WHOLE, host -> host.name().matches("[ab]"));
    }

    private void declined(String... lines) {
        shell.ring = new RingAvailability.Cold(String.join("\n", lines), name -> name.equals("default") ? WHOLE : null);
    }

    private static String refusal(String ring, String reason, boolean servesCaller) {
        return new RingRefusal(ring, reason, servesCaller).line();
    }

    private List<String> warnings(String line) {
        return ((Command.Launch) shell.request(line)).warnings();
    }

    /** The host of each rank, as "a a b". */
    private String places(String line) {
        JobSpec job = shell.job(line);
        var names = new ArrayList<String>();
        for (int rank = 0; rank < job.placement().size(); rank++) {
            names.add(job.hostName(job.placement().hostOf(rank)));
        }
        return String.join(" ", names);
    }

    @Test
    void ringOfThisHostAloneLeavesThePlacementAsWithoutOne() {
        String without = places("app");
        var own = new HostSlots(new Host(shell.hostName), HostSlots.UNSTATED);
        shell.ring = new RingAvailability.Warm(
                "default", new RingHosts(List.of(own), List.of(), false, Map.of()), _ -> true);

        assertThat(places("app")).isEqualTo(without);
    }

    @Test
    void charmsLocalIsWarmAndStaysOnThisHost() {
        shell.ring = new RingAvailability.Warm("default", WHOLE, _ -> true);

        assertThat(places("++local +p1 app")).isEqualTo(shell.hostName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--no-ring", "--launcher ssh", "--launcher fork", "--ring other"})
    void memberLeavesAJobThatAsksForSomethingElse(String option) {
        inMemberOf("default");

        assertThatThrownBy(() -> shell.job(option + " app")).isInstanceOf(ColdFallbackException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-np 2 -host a,c app", "-np 1 -host a:1,c:1 app"})
    void memberLeavesAJobThatUsesOrMayUseAnotherHost(String line) {
        inMemberOf("default");

        assertThatThrownBy(() -> shell.job(line))
                .isInstanceOf(ColdFallbackException.class)
                .hasMessageEndingWith("no member on c");
    }

    @Test
    void optionNamesTheRingBeforeTheVariableDoes() {
        inMemberOf("big");
        shell.environment.put(RingAvailability.NAME_VARIABLE, "big");

        assertThat(warnings("app")).isEmpty();
        assertThat(warnings("-v --launcher RING app")).contains("launcher: ring, a warm launch on big");
        assertThatThrownBy(() -> shell.job("--ring default app")).isInstanceOf(ColdFallbackException.class);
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
        declined(refusal("default", "it is odd", true));

        assertThat(places("-np 3 app")).isEqualTo("a a b");
        assertThat(places("--no-ring -np 1 app")).isEqualTo(shell.hostName);
    }

    @Test
    void reasonIsThatOfTheJobsOwnRing() {
        declined(
                "one does not answer",
                refusal("default", "it is another allocation's", false),
                refusal("big", "it is big", true),
                refusal("default", "it is odd", true),
                refusal("default", "it is a third allocation's", false));

        assertThat(warnings("-v app")).contains("a cold launch, since it is odd");
        assertThat(warnings("--ring small app")).containsExactly("a cold launch, since one does not answer");
    }

    @Test
    void launcherRingFailsWhereTheJobWouldGoCold() {
        declined(refusal("default", "it is odd", true));

        assertThat(shell.refusal("--launcher ring app").message()).isEqualTo("--launcher ring: it is odd");
        assertThat(shell.refusal("--launcher ring --no-ring app").message()).contains("--no-ring was given");
    }

    @Test
    void refusalSurvivesItsLine() {
        assertThat(RingRefusal.parse(refusal("big", "a\tfile\nname", true)))
                .isEqualTo(new RingRefusal("big", "a\tfile name", true));
    }

    @Test
    void jobThatNoMemberHeardAsksForTheRingsHostsOnlyIfItNamesNone() {
        declined("it does not answer");
        assertThat(places("app")).isEqualTo("a a b b");

        shell.ring = new RingAvailability.Cold("it does not answer", _ -> {
            throw new LaunchException("it still does not answer", "");
        });
        assertThat(shell.refusal("-np 1 app").message()).isEqualTo("it still does not answer");
        assertThat(places("-host c app")).isEqualTo("c");
    }

    private void warmOrCold(boolean warm, RingHosts hosts) {
        shell.ring = warm
                ? new RingAvailability.Warm("default", hosts, _ -> true)
                : new RingAvailability.Cold(refusal("default", "it is odd", true), _ -> hosts);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void jobThatLostHostsShrinkOrCrowdIsToldSo(boolean warm) {
        warmOrCold(warm, new RingHosts(HOSTS, LOST, false, Map.of()));
        String notice = "the ring has lost c, which leaves the job 4 of the ring's 6 slots";

        assertThat(warnings("app")).containsExactly(notice);
        assertThat(warnings("-ppn 1 app")).containsExactly(notice);
        assertThat(warnings("-np 5 app")).contains(notice);
        assertThat(warnings("-np 4 app")).isEmpty();
        assertThat(warnings("-host a app")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cutOffMemberRefusesAJobThatItsRemainingHostsCannotHold(boolean warm) {
        warmOrCold(warm, new RingHosts(LOST, HOSTS, true, Map.of()));
        assertThat(shell.refusal("app").message()).contains("has lost a, b", "2 of the ring's 6 slots");
        assertThat(shell.refusal("-np 3 app").message()).contains("has lost a, b");
        assertThat(places("-np 2 app")).isEqualTo("c c");

        warmOrCold(warm, new RingHosts(List.of(), HOSTS, true, Map.of()));
        assertThat(shell.refusal("-np 1 app").message()).contains("0 of the ring's 4 slots");

        warmOrCold(warm, new RingHosts(List.of(), List.of(), false, Map.of()));
        assertThat(shell.refusal("-np 1 app").message()).contains("no host left");
    }
}
