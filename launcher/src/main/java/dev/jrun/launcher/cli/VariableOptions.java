package dev.jrun.launcher.cli;

import dev.jrun.env.RankEnvironment;
import dev.jrun.env.Withheld;
import dev.jrun.launcher.job.LaunchException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Reads the options that set one program's variables. */
final class VariableOptions {
    private final Map<String, String> caller;
    private final Set<String> warnings;
    private final Map<String, String> variables = new LinkedHashMap<>();

    private VariableOptions(Map<String, String> caller, Set<String> warnings) {
        this.caller = caller;
        this.warnings = warnings;
    }

    static Map<String, String> read(GivenOptions options, Map<String, String> caller, Set<String> warnings) {
        var reader = new VariableOptions(caller, warnings);
        for (Given export : options.all(Option.EXPORT)) {
            reader.export(export);
        }
        return Collections.unmodifiableMap(reader.variables);
    }

    private void export(Given export) {
        String text = export.value();
        int equals = text.indexOf('=');
        if (text.isEmpty() || equals == 0) {
            throw export.invalid("Give NAME, NAME=value or PREFIX*.");
        }
        if (equals > 0) {
            set(text.substring(0, equals), text.substring(equals + 1));
        } else if (text.endsWith("*")) {
            copyAll(text.substring(0, text.length() - 1));
        } else {
            copy(text);
        }
    }

    private void set(String name, String value) {
        if (RankEnvironment.isSetByJrun(name)) {
            throw new LaunchException(
                    "cannot set " + name + ": jrun sets it for each rank",
                    "Leave it out, or change it in a script that starts the program.");
        }
        variables.put(name, value);
    }

    private void copy(String name) {
        // Horovod names every variable that it has, which inside a job includes these.
        if (RankEnvironment.isSetByJrun(name)) {
            return;
        }
        String value = caller.get(name);
        if (value == null) {
            warnings.add("-x " + name + ": no such variable is set");
        } else if (Withheld.of(name) == Withheld.LAUNCHER_STATE) {
            warnings.add("-x " + name + ": not sent, since it " + Withheld.LAUNCHER_STATE.reason()
                    + "; to send it, give its value: -x " + name + "=VALUE");
        } else {
            variables.put(name, value);
        }
    }

    private void copyAll(String prefix) {
        boolean found = false;
        for (var variable : caller.entrySet()) {
            if (variable.getKey().startsWith(prefix)) {
                found = true;
                if (Withheld.of(variable.getKey()) != Withheld.LAUNCHER_STATE) {
                    variables.put(variable.getKey(), variable.getValue());
                }
            }
        }
        if (!found) {
            warnings.add("-x " + prefix + "*: no such variable is set");
        }
    }
}
