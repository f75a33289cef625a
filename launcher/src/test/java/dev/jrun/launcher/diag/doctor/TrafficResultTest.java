package dev.jrun.launcher.diag.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.diag.doctor.rules.Finding;
import dev.jrun.launcher.diag.doctor.rules.Finding.Severity;
import dev.jrun.transport.survey.ProbeEvent;
import dev.jrun.transport.survey.Schedule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From the ranks' notes to the findings and the report. */
class TrafficResultTest {
    private static final BiPredicate<Integer, Integer> NONE = (_, _) -> false;

    private final List<List<ProbeEvent>> events = new ArrayList<>();
    private List<String> hosts = List.of();

    private TrafficResultTest hosts(int count) {
        hosts = IntStream.range(0, count).mapToObj(i -> "h" + i).toList();
        hosts.forEach(_ -> events.add(new ArrayList<>()));
        return this;
    }

    private TrafficResultTest lacks(String transport, IntPredicate where, boolean askedFor, String reason) {
        for (int host = 0; host < hosts.size(); host++) {
            events.get(host)
                    .add(
                            where.test(host)
                                    ? new ProbeEvent.Unavailable(transport, askedFor, reason)
                                    : new ProbeEvent.Opened(transport, "fine"));
        }
        return this;
    }

    /** Nothing passes from the first to the second host where {@code cut} holds. */
    private TrafficResultTest trades(String transport, BiPredicate<Integer, Integer> cut) {
        return noting(transport, (host, peer) -> {
            int large = cut.test(host, peer) || cut.test(peer, host) ? 0 : 3;
            return new ProbeEvent.Traded(
                    transport, peer, !cut.test(peer, host), false, large, large, large, large * 9000, "");
        });
    }

    private interface Trade {
        ProbeEvent of(int host, int peer);
    }

    private TrafficResultTest noting(String transport, Trade trade) {
        Schedule schedule = Schedule.of(hosts.size());
        for (int host = 0; host < hosts.size(); host++) {
            events.get(host).add(new ProbeEvent.Opened(transport, "fine"));
            for (int peer : schedule.partnersOf(host)) {
                events.get(host).add(ProbeEvent.parse(trade.of(host, peer).line()));
            }
        }
        return this;
    }

    private List<Finding> findings() {
        return new TrafficResult(hosts, events).findings();
    }

    private Finding onlyFinding() {
        assertThat(findings()).hasSize(1);
        return findings().getFirst();
    }

    private String report() {
        return TextReport.of(new DoctorReport(
                hosts, findings(), List.of(), List.of(), List.of(), Map.of(), new TrafficResult(hosts, events)));
    }

    @ParameterizedTest
    @CsvSource({"2,0,1", "3,2,1", "5,0,4", "5,3,1", "40,39,20"})
    void oneBrokenWayIsNamedAsItsPair(int count, int from, int to) {
        Finding finding =
                hosts(count).trades("tcp", (a, b) -> a == from && b == to).onlyFinding();

        assertThat(finding.hosts()).containsExactlyInAnyOrder("h" + from, "h" + to);
        assertThat(finding.evidence()).containsExactly("h" + from + " to h" + to + " over tcp: nothing arrived");
        assertThat(report().lines().filter(line -> line.startsWith("  h" + from + " ")))
                .singleElement()
                .asString()
                .contains("FAIL");
    }

    @Test
    void hostThatReachesNobodyIsNamedAloneBesideABrokenPair() {
        hosts(5).trades("tcp", (a, b) -> a == 2 || (a == 0 && b == 4));

        assertThat(findings()).extracting(Finding::hosts).containsExactly(List.of("h2"), List.of("h0", "h4"));
    }

    @Test
    void fabricThatCarriesNothingIsOneFindingThatSaysTcpWorks() {
        Finding finding =
                hosts(4).trades("ucx", (_, _) -> true).trades("tcp", NONE).onlyFinding();

        assertThat(finding.hosts()).isEqualTo(hosts);
        assertThat(finding.evidence().getLast()).startsWith("over tcp, all is well");
        assertThat(finding.remedy()).contains("--fabric tcp");
    }

    @Test
    void wrongDataIsAFault() {
        hosts(3).noting(
                        "tcp",
                        (host, peer) -> new ProbeEvent.Traded("tcp", peer, true, host + peer == 3, 3, 3, 9, 9, ""));

        assertThat(onlyFinding().problem()).isEqualTo("data is corrupted between h1 and h2");
    }

    @Test
    void slowLinkIsAWarningAboutItsHost() {
        hosts(4).noting("tcp", (host, peer) -> {
            long nanos = host == 1 ? 900_000_000 : 9_000_000;
            return new ProbeEvent.Traded("tcp", peer, true, false, 3, 3, 9, nanos, "");
        });

        assertThat(onlyFinding().severity()).isEqualTo(Severity.WARNING);
        assertThat(onlyFinding().hosts()).containsExactly("h1");
    }

    @Test
    void whatNoHostHasIsMentionedButIsNoFinding() {
        hosts(2).lacks("ucx", _ -> true, false, "libucp.so.0 is not installed")
                .lacks("verbs", _ -> true, false, "this host has no RDMA device")
                .trades("tcp", NONE);

        assertThat(findings()).isEmpty();
        assertThat(report()).contains("Transport: tcp (fine), in place of ucx (libucp.so.0 is not installed)");
    }

    @Test
    void fallbackBecauseOfOneHostIsAWarningAboutThatHost() {
        hosts(3).lacks("ucx", host -> host == 1, false, "libucp.so.0 is not installed")
                .trades("tcp", NONE);

        assertThat(onlyFinding().severity()).isEqualTo(Severity.WARNING);
        assertThat(onlyFinding().hosts()).containsExactly("h1");
        assertThat(onlyFinding().problem()).contains("fall back to tcp");
    }

    @Test
    void settingThatCannotBeMetIsAFaultAndIsEscaped() {
        hosts(2).lacks("ucx", _ -> true, true, "UCX_TLS=\u001b[2J leaves UCX nothing to use");

        assertThat(onlyFinding().severity()).isEqualTo(Severity.FAULT);
        assertThat(report()).contains("UCX_TLS=\\x1b[2J", "Traffic: not tested");
    }

    @Test
    void reportOfALargeJobSaysThatItIsASampleAndStaysShort() {
        hosts(300).trades("tcp", (a, b) -> a / 150 != b / 150);

        assertThat(report()).contains("a sample of 2250 of the 44850 pairs", "16 of the 300 hosts");
        assertThat(report().lines()).hasSizeLessThan(35);
    }
}
