package dev.jrun.launcher.diag.record;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.posix.ByteText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** {@code jrun diff A B}. */
public final class DiffCommand {
    private static final int DIFFERENT = 1;

    private DiffCommand() {}

    /** Compares two record files, and returns the exit status. */
    public static int run(String firstName, String secondName, CallerContext caller) {
        RunRecord first = read(firstName, caller);
        RunRecord second = read(secondName, caller);
        mentionGap(firstName, first);
        mentionGap(secondName, second);
        var differences = new ArrayList<>(RecordDiff.between(first, second));
        // A busy machine changes what ranks use, so that is shown and leaves the status alone.
        int outcome = differences.isEmpty() ? ExitStatus.SUCCESS : DIFFERENT;
        List<String> ofRanks = RecordedRanks.differences(first.ranks(), second.ranks());
        if (!ofRanks.isEmpty()) {
            differences.addAll(List.of("", "What the ranks used"));
            differences.addAll(ofRanks);
        }
        if (differences.isEmpty()) {
            DirectOutput.say(List.of("no differences"));
            return ExitStatus.SUCCESS;
        }
        var text = new StringBuilder();
        text.append("- ").append(ByteText.printable(firstName)).append('\n');
        text.append("+ ").append(ByteText.printable(secondName)).append('\n');
        differences.forEach(line ->
                text.append(ByteText.printable(ByteText.fromUnicode(line))).append('\n'));
        int status = DirectOutput.print(text.toString());
        return status == ExitStatus.SUCCESS ? outcome : status;
    }

    private static RunRecord read(String name, CallerContext caller) {
        try {
            return RecordReader.read(name, caller.files().read(name, RecordReader.MAX_BYTES + 1));
        } catch (IOException fault) {
            throw new LaunchException("cannot read the record " + name + ": " + fault.getMessage(), "Check the path.");
        }
    }

    private static void mentionGap(String name, RunRecord record) {
        var surveyed = new HashSet<String>();
        record.systems().forEach(facts -> surveyed.addAll(facts.hosts()));
        List<String> unknown = record.placement().stream()
                .map(RunRecord.HostShare::host)
                .filter(host -> !surveyed.contains(host))
                .map(ByteText::fromUnicode)
                .toList();
        if (!unknown.isEmpty()) {
            DirectOutput.say(List.of(name + " lacks the libraries and facts of " + Format.some(unknown)
                    + ", so those are not compared"));
        }
    }
}
