package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.agent.plugin.TextsQuery;
import dev.jrun.launcher.base.text.LastWords;
import dev.jrun.launcher.diag.explain.PeerFault;
import java.util.ArrayList;
import java.util.List;

/** Asks for the error that rank 0 printed last. Its host replies with the report's lines, and the others with none. */
public record RankZeroErrorQuery() implements TextsQuery {
    public static final String NAME = "rank-0-error";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean needsOutputTails() {
        return true;
    }

    @Override
    public List<String> answer(HostSnapshot host) {
        String name = host.spec().describeRank(0);
        var lines = new ArrayList<String>();
        for (RankOutputTails.Rank rank : host.outputTails().ranks()) {
            List<String> errors =
                    rank.name().equals(name) ? LastWords.of(rank.output()).errorLines() : List.of();
            if (!errors.isEmpty() && PeerFault.shownBy(rank.output()) == PeerFault.NONE) {
                lines.add("the last words of " + name + " may say why:");
                errors.forEach(line -> lines.add("  " + line));
            }
        }
        return lines;
    }
}
