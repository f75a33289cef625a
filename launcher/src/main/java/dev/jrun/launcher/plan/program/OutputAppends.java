package dev.jrun.launcher.plan.program;

import java.util.StringTokenizer;

/** Tells from a script's text whether it appends a program's stdout to a file, which other ranks may then share. */
final class OutputAppends {
    private OutputAppends() {}

    static boolean inShell(String text) {
        var lines = new StringTokenizer(text, "\n");
        while (lines.hasMoreTokens()) {
            String line = lines.nextToken().strip();
            var commands = new StringTokenizer(line.startsWith("#") ? "" : line, ";&|");
            while (commands.hasMoreTokens()) {
                if (appends(commands.nextToken().strip())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** As in subprocess.run(command, stdout=log). */
    static boolean inPython(String text) {
        return text.contains("stdout=") || text.contains(">>");
    }

    private static boolean appends(String command) {
        if (command.startsWith("echo ") || command.startsWith("printf ")) {
            return false;
        }
        return command.replace(" 2>>", " ").contains(">>")
                || (command.contains("tee ") && (command.contains(" -a") || command.contains(" --append")));
    }
}
