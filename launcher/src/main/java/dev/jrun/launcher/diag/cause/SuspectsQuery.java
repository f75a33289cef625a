package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.JsonQuery;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.text.LastWords;
import dev.jrun.launcher.control.inspect.RankProcess;
import dev.jrun.launcher.diag.explain.PeerFault;
import dev.jrun.posix.MappedFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Asks which of a host's ranks have failed but not yet exited, and which have only complained of their peers. */
public record SuspectsQuery() implements JsonQuery<SuspectsQuery.Reply> {
    public static final String NAME = "suspects";

    private static final Pattern PYTHON_FRAME =
            Pattern.compile("(/distributed_c10d\\.py)?\", line \\d+, in (\\w{1,80})");

    /**
     * A running rank that seems to be on its way out.
     *
     * @param sign such as "is dumping core"; empty if the signs are doubtful, such as a line that reads like an error
     * @param mayGoOn whether it may have handled that failure, so that only its exit would prove it
     */
    public record Suspect(String rank, String sign, boolean mayGoOn, List<String> lastLines) {}

    /** What a rank says of its peers, and the call that its Python traceback shows, or empty. */
    public record Complaint(PeerFault fault, String call) {}

    /**
     * One host's answer.
     *
     * @param complainers by names such as "rank 3 on a"
     * @param leavers the ranks that have exited with status 0
     */
    public record Reply(List<Suspect> suspects, Map<String, Complaint> complainers, List<String> leavers) {
        /** Whether a rank waited until a collective timed out. */
        boolean timedOut() {
            return complainers.values().stream().anyMatch(complaint -> complaint.fault() == PeerFault.LATE);
        }

        /** Whether this rank's peer was gone or late, which says nothing against the rank's own host. */
        boolean clearsHostOf(String rank) {
            Complaint complaint = complainers.get(rank);
            return complaint != null && complaint.fault() != PeerFault.UNREACHABLE;
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean needsOutputTails() {
        return true;
    }

    @Override
    public SuspectsQuery.Reply answer(HostSnapshot host) {
        var running = new HashMap<Integer, RankProcess>();
        RankProcess.all(host).stream()
                .filter(process -> process.rank().running())
                .forEach(process -> running.put(process.rank().pid(), process));
        Set<Integer> succeeded = host.ranks().stream()
                .filter(rank -> rank.exit() != null && ExitStatus.of(rank.exit()) == 0)
                .map(HostSnapshot.Rank::pid)
                .collect(Collectors.toSet());
        var suspects = new ArrayList<Suspect>();
        var complainers = new LinkedHashMap<String, Complaint>();
        var leavers = new ArrayList<String>();
        for (RankOutputTails.Rank rank : host.outputTails().ranks()) {
            PeerFault said = PeerFault.shownBy(rank.output());
            RankProcess process = running.get(rank.pid());
            if (said != PeerFault.NONE) {
                complainers.put(rank.name(), new Complaint(said, callIn(rank.output())));
            } else if (process != null) {
                LastWords words = lastWordsOf(rank);
                List<String> mapped = MappedFiles.of(process.pid());
                TorchGroupMembership membership = TorchGroupMembership.of(process.pid(), mapped);
                boolean dumpsCore =
                        RankProcess.status(process.pid(), "CoreDumping").equals("1");
                String sign = dumpsCore ? "crashed, and was still dumping core" : signOf(words, membership);
                if (!sign.isEmpty()
                        || isExiting(process, mapped)
                        || membership == TorchGroupMembership.MAY_HAVE_LEFT
                        || !words.errorLines().isEmpty()) {
                    suspects.add(new Suspect(rank.name(), sign, membership.isConnected() && !dumpsCore, words.lines()));
                }
            } else if (succeeded.contains(rank.pid())) {
                leavers.add(rank.name());
            }
        }
        return new Reply(suspects, complainers, leavers);
    }

    /** The function of torch.distributed that the program called, or else the innermost one. */
    private static String callIn(String output) {
        Matcher frame = PYTHON_FRAME.matcher(output.substring(Math.max(0, output.lastIndexOf("Traceback ("))));
        String call = "";
        while (frame.find()) {
            call = frame.group(2);
            if (frame.group(1) != null) {
                break;
            }
        }
        return call;
    }

    private static LastWords lastWordsOf(RankOutputTails.Rank rank) {
        LastWords onStderr = LastWords.of(rank.recentStderr());
        LastWords onStdout = LastWords.of(rank.recentStdout());
        return onStdout.tracesInPlaceOf(onStderr) ? onStdout : onStderr;
    }

    /** The kernel takes a while to free a large process's memory, and shows no maps meanwhile. */
    private static boolean isExiting(RankProcess process, List<String> mapped) {
        return process.family().isEmpty() || mapped.isEmpty();
    }

    private static String signOf(LastWords words, TorchGroupMembership membership) {
        if (words.endsInTrace()) {
            return "failed, and had still not exited";
        }
        return membership == TorchGroupMembership.HAS_LEFT
                ? "had no connection to the others, and had still not exited"
                : "";
    }

    @Override
    public Class<SuspectsQuery.Reply> replyType() {
        return SuspectsQuery.Reply.class;
    }
}
