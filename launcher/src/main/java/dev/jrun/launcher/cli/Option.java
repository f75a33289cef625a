package dev.jrun.launcher.cli;

import static dev.jrun.launcher.cli.Topic.ENDINGS;
import static dev.jrun.launcher.cli.Topic.HOSTS;
import static dev.jrun.launcher.cli.Topic.INFORMATION;
import static dev.jrun.launcher.cli.Topic.PLACEMENT;
import static dev.jrun.launcher.cli.Topic.PROGRAM;
import static dev.jrun.launcher.cli.Topic.STREAMS;

import dev.jrun.launcher.job.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one table of options. The parser, {@code --help} and docs/options.md all come from it. A row's synopsis has its
 * spellings, then a label for each value that it takes.
 */
enum Option {
    RANKS(PROGRAM, "-np -n -c N", "Start N ranks. Without it, or with 0, start one for each slot."),
    HOST_LIST(
            PROGRAM,
            "-host -H -hosts LIST",
            "Run on these hosts: a,b or a:2,b:2 with slot counts. Hosts without counts get even blocks of ranks."
                    + " Several lists add up."),
    EXPORT(
            PROGRAM,
            "-x NAME[=VALUE]",
            "Set a variable, or send one that is not forwarded by itself. A name that ends in * stands for all that"
                    + " begin so."),
    DIRECTORY(PROGRAM, "-wdir -wd DIR", "Start the ranks in DIR. The default is the current directory."),

    HOST_FILE(HOSTS, "-hostfile -f -machinefile FILE", "Read hosts from FILE, one on each line: a, a:2 or a slots=2."),
    UNIVERSE_SIZE(
            HOSTS,
            "-usize N",
            "Set MPI_UNIVERSE_SIZE. The default is the number of ranks, or of stated slots if that is larger."),
    FANOUT(
            HOSTS,
            "--fanout N",
            "Let each host start at most N others, which start the rest. The default is " + Settings.DEFAULT_FANOUT
                    + "."),

    RANKS_PER_HOST(PLACEMENT, "-N -npernode N", "Put N ranks on each host, and refuse more ranks than that holds."),
    RANKS_PER_TURN(PLACEMENT, "-ppn -perhost -grr N", "Deal N ranks to each host in turn, whatever its slots."),
    ONE_PER_HOST(PLACEMENT, "-pernode", "The same as -N 1."),
    RANKS_PER_SOCKET(PLACEMENT, "-npersocket N", "The same as --map-by ppr:N:socket."),
    BY_HOST(PLACEMENT, "-rr -bynode", "Deal one rank to each host in turn, as --map-by node does."),
    BY_SLOT(PLACEMENT, "-byslot -bycore", "Fill each host before the next. This is the default."),
    MAP_BY(
            PLACEMENT,
            "--map-by POLICY",
            "Deal ranks by slot, node, seq, core, numa, socket or ppr:N:OBJECT. Add :PE=N to bind each to N cores."),
    RANK_BY(PLACEMENT, "--rank-by ORDER", "Number the placed ranks by slot, node, fill or span."),
    RANK_FILE(PLACEMENT, "--rankfile -rf FILE", "Read each rank's host and cores from FILE: rank 0=a slot=0-1."),
    OVERSUBSCRIBE(
            PLACEMENT,
            "--oversubscribe",
            "Allow more ranks than slots, as by default, and more bound ranks than cores."),
    NO_OVERSUBSCRIBE(PLACEMENT, "--nooversubscribe", "Refuse more ranks than slots."),
    NO_LOCAL(PLACEMENT, "--nolocal -skip-launch-node", "Put no ranks on the host that jrun runs on."),
    BIND_TO(
            PLACEMENT,
            "--bind-to -binding OBJECT",
            "Confine each rank to a hwthread, core, l1cache, l2cache, l3cache, numa or socket. The default is none."),
    BIND_TO_CORE(PLACEMENT, "--bind-to-core", "The same as --bind-to core."),
    BIND_TO_SOCKET(PLACEMENT, "--bind-to-socket", "The same as --bind-to socket."),
    CORES_PER_RANK(PLACEMENT, "--cpus-per-proc --cpus-per-rank N", "Bind each rank to N cores, as :PE=N does."),
    CORE_SET(PLACEMENT, "--cpu-set --cpu-list LIST", "Use only these cores of each host, such as 0-3,8."),
    USE_HWTHREADS(PLACEMENT, "--use-hwthread-cpus", "Count hardware threads where these options count cores."),
    GPUS_PER_RANK(PLACEMENT, "--gpus-per-rank N", "Show each rank N of its host's GPUs, and no other rank the same."),
    REPORT_BINDINGS(PLACEMENT, "--report-bindings", "Draw on stderr which CPUs each rank has."),
    DISPLAY_MAP(PLACEMENT, "--display-map -print-rank-map", "List each host's ranks on stderr, then run."),
    DISPLAY_ALLOCATION(PLACEMENT, "--display-allocation", "List each host's slots on stderr, then run."),
    DISPLAY(PLACEMENT, "--display LIST", "Any of the three above: bindings,map,allocation."),

    STDIN(STREAMS, "--stdin all|none|RANK", "Choose who gets jrun's standard input. The default is rank 0."),
    LABEL(STREAMS, "-l", "Begin each line of output with its rank: [0] text."),
    TAG(STREAMS, "--tag-output", "Begin each line with its job, rank and stream: [1,0]<stdout>:text."),
    TIMESTAMP(STREAMS, "--timestamp-output", "Begin each line with the time."),
    OUTPUT_DIRECTORY(STREAMS, "--output-dir DIR", "Write the output to a file for each rank and stream, under DIR."),

    KEEP_GOING(ENDINGS, "--keep-going", "When a rank fails, let the others finish. The status is the first failure's."),
    GRACE(
            ENDINGS,
            "--grace SECONDS",
            "When ending a job, wait this long between the first signal and KILL. The default is "
                    + Settings.DEFAULT_SIGNAL_GRACE_MILLIS / 1000 + " after a signal and "
                    + Settings.DEFAULT_FAILURE_GRACE_MILLIS / 1000 + " after a failure."),
    TIMEOUT(ENDINGS, "--timeout SECONDS", "End the job after this long, with status 124. 0 sets no limit."),
    START_TIMEOUT(
            ENDINGS,
            "--start-timeout SECONDS",
            "Give up on hosts and ranks that have not arrived after this long. By default hosts have "
                    + Settings.DEFAULT_HOST_START_MILLIS / 1000 + " and ranks have no limit. 0 sets no limit."),
    LOST_AFTER(
            ENDINGS,
            "--lost-after SECONDS",
            "Count a host as lost when it has been silent this long. The least is 1, and the default "
                    + Settings.DEFAULT_LOST_AFTER_MILLIS / 1000 + "."),

    DRY_RUN(INFORMATION, "--dry-run", "Show the plan, and contact nothing. With -v, show the environment too."),
    JSON(INFORMATION, "--json", "With --dry-run, print the plan as JSON."),
    VERBOSE(INFORMATION, "-v --verbose", "Say on stderr what jrun is doing."),
    HELP(INFORMATION, "-h --help", "List the options."),
    VERSION(INFORMATION, "-V --version", "Print jrun's version.");

    private static final Map<String, Option> BY_NAME = new HashMap<>();

    static {
        for (Option option : values()) {
            for (String spelling : option.spellings()) {
                BY_NAME.put(withoutDashes(spelling), option);
            }
        }
    }

    private final Topic topic;
    private final String synopsis;
    private final String description;

    Option(Topic topic, String synopsis, String description) {
        this.topic = topic;
        this.synopsis = synopsis;
        this.description = description;
    }

    /** Takes a spelling with one dash or two. */
    static @Nullable Option spelled(String spelling) {
        return spelling.startsWith("-") ? BY_NAME.get(withoutDashes(spelling)) : null;
    }

    static String withoutDashes(String spelling) {
        return spelling.substring(spelling.startsWith("--") ? 2 : 1);
    }

    Topic topic() {
        return topic;
    }

    /** With the dashes that are customary for each. */
    List<String> spellings() {
        return synopsisWords(true);
    }

    List<String> valueLabels() {
        return synopsisWords(false);
    }

    private List<String> synopsisWords(boolean dashed) {
        var words = new ArrayList<String>();
        for (String word : synopsis.split(" ", -1)) {
            if (word.startsWith("-") == dashed) {
                words.add(word);
            }
        }
        return words;
    }

    String description() {
        return description;
    }
}
