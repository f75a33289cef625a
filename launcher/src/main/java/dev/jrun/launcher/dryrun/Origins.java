package dev.jrun.launcher.dryrun;

import dev.jrun.env.RankEnvironment;
import dev.jrun.env.Variable;
import dev.jrun.env.Withheld;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.Program;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** What both forms of the plan say about a program's environment. */
final class Origins {
    private Origins() {}

    static List<Variable> variables(Job job, Program program) {
        return RankEnvironment.explain(job.forwarded(), program.variables(), program.directory());
    }

    static String label(Variable variable) {
        return switch (variable.origin()) {
            case FORWARDED -> "forwarded";
            case EXPLICIT -> "-x";
            case JRUN -> "set by jrun";
        };
    }

    /** The reason for each of the caller's variables that is not sent to this program. */
    static SortedMap<String, String> withheld(Map<String, String> caller, Program program) {
        var reasons = new TreeMap<String, String>();
        for (String name : caller.keySet()) {
            Withheld withheld = Withheld.of(name);
            if (withheld != null && !program.variables().containsKey(name)) {
                reasons.put(name, withheld.reason());
            }
        }
        return reasons;
    }
}
