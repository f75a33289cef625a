package dev.jrun.launcher.doctor;

import dev.jrun.launcher.doctor.Finding.Severity;
import dev.jrun.transport.survey.Note;
import dev.jrun.transport.survey.Schedule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a traffic test came to: the transport that a job would get, why no better one, and each pair's figures. */
final class Traffic {
    private static final String CHECK = "transport";

    private final List<String> hosts;
    private final List<List<Note>> notesByHost;
    private final List<TransportTrial> trials;

    /** The first that carried traffic. */
    private final @Nullable TransportTrial used;

    Traffic(List<String> hosts, List<List<Note>> notesByHost) {
        this.hosts = hosts;
        this.notesByHost = notesByHost;
        trials = TransportTrial.of(notesByHost);
        used = trials.stream()
                .filter(TransportTrial::carriedTraffic)
                .findFirst()
                .orElse(null);
    }

    List<String> hosts() {
        return hosts;
    }

    /** Null if none works. */
    @Nullable
    TransportTrial used() {
        return used;
    }

    boolean isSample() {
        return hosts.size() > Schedule.MAX_COMPLETE;
    }

    /** Such as "ucx (libucp.so.0 is not installed)". */
    List<String> passedOver() {
        return trials.stream()
                .takeWhile(trial -> !trial.equals(used))
                .filter(trial -> !trial.unavailable().isEmpty())
                .map(trial -> trial.name() + " ("
                        + (trial.openedAnywhere()
                                ? "not on every host"
                                : trial.unavailable().firstEntry().getValue().reason())
                        + ")")
                .toList();
    }

    /** A host that lacks the fabric has a finding already, of which a transport's failure there is the echo. */
    List<Finding> findings(Set<String> withoutFabric) {
        var findings = new ArrayList<Finding>();
        for (Note note : notesByHost.getFirst()) {
            if (note instanceof Note.Refused(String reason)) {
                findings.add(new Finding(
                        Severity.FAULT,
                        CHECK,
                        hosts,
                        "no traffic could be sent",
                        List.of(reason),
                        "Change or unset that variable."));
            }
        }
        for (TransportTrial trial : trials) {
            findings.addAll(whyUnavailable(trial, withoutFabric));
            if (trial.equals(used)) {
                findings.addAll(new PairFindings(hosts, trial, fallback()).all());
                break;
            }
        }
        return findings;
    }

    /** The ranks try another transport where the first has a broken pair. */
    private @Nullable TransportTrial fallback() {
        return trials.reversed().stream()
                .filter(trial -> trial.carriedTraffic() && !trial.equals(used))
                .findFirst()
                .orElse(null);
    }

    private List<Finding> whyUnavailable(TransportTrial trial, Set<String> withoutFabric) {
        var hostsByLack = new LinkedHashMap<Note.Unavailable, List<String>>();
        IntStream.range(0, hosts.size())
                .filter(host -> !withoutFabric.contains(hosts.get(host)))
                .forEach(host -> {
                    Note.Unavailable lack = trial.unavailable().get(host);
                    if (lack != null) {
                        hostsByLack
                                .computeIfAbsent(lack, _ -> new ArrayList<>())
                                .add(hosts.get(host));
                    }
                });
        // Where the user's own choice failed, what was passed over before it is beside the point.
        boolean isLast = trial.equals(trials.getLast());
        boolean fellBack = !isLast && !trial.equals(used);
        var findings = new ArrayList<Finding>();
        for (Map.Entry<Note.Unavailable, List<String>> entry : hostsByLack.entrySet()) {
            Note.Unavailable lack = entry.getKey();
            if (!fellBack || trial.openedAnywhere() || !isSimplyAbsent(lack)) {
                findings.add(new Finding(
                        fellBack ? Severity.WARNING : Severity.FAULT,
                        CHECK,
                        entry.getValue(),
                        "transport " + trial.name() + " does not work"
                                + (fellBack && used != null ? ", so all hosts fall back to " + used.name() : ""),
                        List.of(lack.reason()),
                        lack.askedFor()
                                ? "Change or unset that variable."
                                : "Install or mend it there, or choose another with JRUN_TRANSPORT or --fabric."));
            }
        }
        return findings;
    }

    /** A cluster that has no UCX or no RDMA at all is not broken. */
    private static boolean isSimplyAbsent(Note.Unavailable lack) {
        return lack.reason().endsWith("is not installed") || lack.reason().endsWith("no RDMA device");
    }
}
