package dev.jrun.launcher.plan.job;

import java.util.List;

/**
 * How the ranks' output is shown. The label and the files are {@link OutputPattern}s.
 *
 * @param label what each line begins with
 * @param merged whether a rank's standard error is its standard output, as after {@code 2>&1}
 * @param stdoutFile an absolute path, or empty for jrun's own stream
 * @param shownToo whether what goes to a file also goes to jrun's own streams
 * @param directory where the files are if they are all that gets output and each has one writer, so that lines need not
 *     be kept whole on the way; otherwise empty
 */
public record OutputStyle(
        String label,
        boolean timestamps,
        boolean merged,
        String stdoutFile,
        String stderrFile,
        boolean shownToo,
        String directory,
        RankTerminals terminals,
        Selection selection) {
    public static final OutputStyle PLAIN = new OutputStyle(
            "",
            false,
            false,
            "",
            "",
            false,
            "",
            new RankTerminals(false, RankTerminals.NO_RANK),
            new Selection(false, List.of()));

    /** Hydra's form. */
    public static final String RANK_LABEL = "[%r] ";
    /** Open MPI 4's form. */
    public static final String TAG_LABEL = "[%G,%r]<%s>:";

    /**
     * Which ranks get a pseudo-terminal, whatever jrun's own streams are.
     *
     * @param forEveryStdout as under Open MPI's launcher
     * @param interactiveRank the rank that gets one for all three streams, as its controlling terminal
     */
    public record RankTerminals(boolean forEveryStdout, int interactiveRank) {
        public static final int NO_RANK = -1;
    }

    /**
     * What jrun's own streams show.
     *
     * @param folded whether lines that ranks wrote alike are shown once
     * @param ranks none for all
     */
    public record Selection(boolean folded, List<JobSettings.RankRange> ranks) {
        public boolean shows(int rank) {
            return ranks.isEmpty() || JobSettings.RankRange.anyHolds(ranks, rank);
        }
    }

    public boolean hasFiles() {
        return !stdoutFile.isEmpty() || !stderrFile.isEmpty();
    }

    /** Whether a rank's two streams may end up in one file. */
    public boolean joinsStreams() {
        return !stdoutFile.isEmpty() && stdoutFile.equals(stderrFile) && !OutputPattern.namesStream(stdoutFile);
    }

    /** Whether all ranks' bytes go to jrun's own streams as they are. */
    public boolean isPlain() {
        return label.isEmpty()
                && !timestamps
                && !hasFiles()
                && !selection.folded()
                && selection.ranks().isEmpty();
    }

    public boolean showsStdout() {
        return stdoutFile.isEmpty() || shownToo;
    }
}
