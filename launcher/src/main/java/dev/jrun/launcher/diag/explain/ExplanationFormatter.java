package dev.jrun.launcher.diag.explain;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.diag.explain.CheckResult.Verdict;
import dev.jrun.launcher.diag.explain.ErrorMatch.Standing;
import dev.jrun.launcher.diag.explain.KnownError.Kind;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks the one known error that best accounts for a job's end, and writes its paragraph. */
final class ExplanationFormatter {
    private static final int MAX_FINDINGS = 3;

    record Seen(String host, ErrorMatch found) {
        boolean isKnown() {
            return !found.entry().isEmpty();
        }
    }

    /** {@code decisive} is false for what may have nothing to do with the job's end. */
    private record Choice(KnownError entry, boolean decisive) {}

    private final List<KnownError> entries;
    private final FailureKind ending;
    private final Failure cause;
    private final List<Seen> seen;

    ExplanationFormatter(ErrorCatalog catalog, FailureKind ending, Failure cause, List<Seen> seen) {
        this.entries = catalog.entries();
        this.ending = ending;
        this.cause = cause;
        this.seen = seen;
    }

    List<String> lines() {
        Choice choice = choice();
        return choice == null ? List.of() : word(choice.entry(), choice.decisive());
    }

    /** The hosts that the error points at, if it is of such a kind and ended the job. */
    List<String> faultyHosts() {
        Choice choice = choice();
        if (choice == null || !choice.decisive() || choice.entry().blame() != KnownError.Blame.HOST) {
            return List.of();
        }
        return seen.stream()
                .filter(each -> each.found().entry().equals(choice.entry().name())
                        && each.found().evidence().verdict() != Verdict.AGAINST)
                .map(Seen::host)
                .toList();
    }

    private @Nullable Choice choice() {
        return ending == FailureKind.RANK_FAILED ? afterFailure() : afterHang();
    }

    private @Nullable Choice afterFailure() {
        KnownError own = first(Standing.FIRST, Kind.values());
        if (own != null && own.signal() != 0 && !cause.hint().isEmpty()) {
            // The report has said where the signal came from.
            return null;
        }
        if (own != null && own.kind() == Kind.ERROR) {
            return new Choice(own, !endsInScriptError(own));
        }
        if (own != null && own.kind().blamesPeer()) {
            // The rank that is at fault can be the slower to die, as when it dumps core.
            KnownError peers = first(Standing.FAILED, Kind.ERROR);
            peers = peers == null ? first(Standing.BYSTANDER, Kind.ERROR, Kind.NO_REPLY) : peers;
            return new Choice(peers == null ? own : peers, true);
        }
        if (!cause.hint().isEmpty()) {
            return null;
        }
        KnownError other = first(Standing.FAILED, Kind.ERROR);
        other = other == null ? first(Standing.BYSTANDER, Kind.SYMPTOM) : other;
        return other == null ? null : new Choice(other, false);
    }

    /** A Python script may well handle an error, such as a GPU's lack of memory, and later die of a mistake of its own. */
    private boolean endsInScriptError(KnownError entry) {
        String last =
                cause.lastLines().isEmpty() ? "" : cause.lastLines().getLast().strip();
        return last.contains("Error")
                && last.matches(
                        "(\\[rank\\d+]: )?(Assertion|Attribute|FileNotFound|Index|Key|Name|Type|Value|ZeroDivision)Error\\b.*")
                && seen.stream()
                        .noneMatch(each -> each.found().entry().equals(entry.name())
                                && each.found().line().equals(last));
    }

    private @Nullable Choice afterHang() {
        KnownError entry = first(Standing.BYSTANDER, Kind.values());
        return entry == null
                ? null
                : new Choice(
                        entry, ending == FailureKind.TIMEOUT && entry.kind().compareTo(Kind.SYMPTOM) < 0);
    }

    /** The catalogue's first entry of these kinds that a rank of at least this standing shows. */
    private @Nullable KnownError first(Standing least, Kind... kinds) {
        var shown = new ArrayList<String>();
        for (Seen each : seen) {
            if (each.found().standing().compareTo(least) <= 0) {
                shown.add(each.found().entry());
            }
        }
        for (KnownError entry : entries) {
            if (List.of(kinds).contains(entry.kind()) && shown.contains(entry.name())) {
                return entry;
            }
        }
        return null;
    }

    private List<String> word(KnownError entry, boolean decisive) {
        var hosts = new ArrayList<Seen>();
        for (Seen each : seen) {
            if (each.found().entry().equals(entry.name())) {
                hosts.add(each);
            }
        }
        var lines = new ArrayList<>(List.of(heading(hosts)));
        if (!decisive) {
            lines.add("  this may not be why the job ended");
        }
        add(lines, "meaning", entry.meaning());
        ErrorMatch dead = entry.kind().blamesPeer() ? failedPeer() : null;
        if (dead != null) {
            add(
                    lines,
                    "likely cause",
                    dead.rank() + " failed too, with no such message"
                            + (dead.signal() == 0 ? "" : ": " + Signal.describe(dead.signal()) + " killed it"));
            add(lines, "try", "Find out what became of that rank. Its peers may only have been quicker to exit.");
            return lines;
        }
        lines.addAll(findings(hosts));
        Verdict verdict = verdict(hosts);
        String label =
                switch (verdict) {
                    case CONFIRMS -> "confirmed cause";
                    case OPEN -> "likely cause";
                    case AGAINST -> "probably not the cause";
                };
        add(lines, label, entry.cause());
        add(
                lines,
                "try",
                verdict == Verdict.AGAINST && !entry.otherwise().isEmpty() ? entry.otherwise() : entry.remedy());
        return lines;
    }

    private static void add(List<String> lines, String label, String text) {
        if (!text.isEmpty()) {
            lines.add("  " + label + ": " + text);
        }
    }

    private @Nullable ErrorMatch failedPeer() {
        for (Seen each : seen) {
            if (!each.isKnown() && each.found().standing() == Standing.FAILED) {
                return each.found();
            }
        }
        return null;
    }

    private static String heading(List<Seen> hosts) {
        ErrorMatch foremost = hosts.getFirst().found();
        var names = new ArrayList<String>();
        int rankCount = 0;
        for (Seen each : hosts) {
            names.add(each.host());
            rankCount += each.found().rankCount();
            if (each.found().standing().compareTo(foremost.standing()) < 0) {
                foremost = each.found();
            }
        }
        String who = rankCount == 1 ? foremost.rank() : rankCount + " ranks on " + Format.some(names);
        return foremost.line().isEmpty()
                ? "about " + Signal.describe(foremost.signal()) + ", which killed " + who + ":"
                : who + " printed: " + foremost.line();
    }

    /** Hosts that agree share a line, and those that decide the verdict come first. */
    private static List<String> findings(List<Seen> hosts) {
        var byText = new LinkedHashMap<String, List<String>>();
        for (Verdict verdict : Verdict.values()) {
            for (Seen each : hosts) {
                CheckResult evidence = each.found().evidence();
                if (evidence.verdict() == verdict && !evidence.text().isEmpty()) {
                    byText.computeIfAbsent(evidence.text(), _ -> new ArrayList<>())
                            .add(each.host());
                }
            }
        }
        var lines = new ArrayList<String>();
        int leftOut = 0;
        for (Map.Entry<String, List<String>> group : byText.entrySet()) {
            if (lines.size() < MAX_FINDINGS) {
                add(lines, "found on " + Format.some(group.getValue()), group.getKey());
            } else {
                leftOut += group.getValue().size();
            }
        }
        if (leftOut > 0) {
            lines.add("  not shown: what was found on " + Format.count(leftOut, "more host"));
        }
        return lines;
    }

    /** One host at fault is enough to fail a job. */
    private static Verdict verdict(List<Seen> hosts) {
        Verdict strongest = Verdict.AGAINST;
        for (Seen each : hosts) {
            Verdict verdict = each.found().evidence().verdict();
            strongest = verdict.compareTo(strongest) < 0 ? verdict : strongest;
        }
        return strongest;
    }
}
