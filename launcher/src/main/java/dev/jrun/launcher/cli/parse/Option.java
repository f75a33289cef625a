package dev.jrun.launcher.cli.parse;

import static dev.jrun.launcher.cli.parse.OptionGroup.ALL_PROGRAMS;
import static dev.jrun.launcher.cli.parse.OptionGroup.CHARM;
import static dev.jrun.launcher.cli.parse.OptionGroup.ENDINGS;
import static dev.jrun.launcher.cli.parse.OptionGroup.HOSTS;
import static dev.jrun.launcher.cli.parse.OptionGroup.INFORMATION;
import static dev.jrun.launcher.cli.parse.OptionGroup.NEEDLESS;
import static dev.jrun.launcher.cli.parse.OptionGroup.PLACEMENT;
import static dev.jrun.launcher.cli.parse.OptionGroup.PROGRAM;
import static dev.jrun.launcher.cli.parse.OptionGroup.REFUSED;
import static dev.jrun.launcher.cli.parse.OptionGroup.STREAMS;
import static dev.jrun.launcher.cli.parse.OptionGroup.WARNED;

import dev.jrun.launcher.plan.job.JobSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The one table of options. The parser, {@code --help} and docs/options.md all come from it. A row's synopsis has its
 * spellings, then a label for each value that it takes.
 */
public enum Option {
    RANKS(PROGRAM, "-np -n -c N", "Start N ranks. Without it, or with 0, start one for each slot."),
    HOST_LIST(
            PROGRAM,
            "-host -H -hosts -hostlist -machines -machinelist LIST",
            "Run on these hosts: a,b or a:2,b:2 with slot counts, or n[01-16,20]. Hosts without counts get even blocks of ranks."
                    + " Several lists add up."),
    HOST_RANGES(PROGRAM, "-hosts-group LIST", "The same."),
    EXPORT(
            PROGRAM,
            "-x NAME[=VALUE]",
            "Set a variable, or send one that is not forwarded by itself. A name that ends in * stands for all that"
                    + " begin so."),
    VARIABLE(PROGRAM, "-env NAME VALUE", "Set a variable. NAME=VALUE as one word does too."),
    INHERIT_LIST(PROGRAM, "-envlist NAMES", "Forward only these of your variables: A,B."),
    INHERIT_NONE(PROGRAM, "-envnone", "Forward none of your variables."),
    INHERIT_ALL(PROGRAM, "-envall", "Forward your variables, as by default."),
    INHERIT_ALL_BUT(PROGRAM, "-envexcl NAMES", "Leave out these of your variables: A,B."),
    DIRECTORY(PROGRAM, "-wdir -wd DIR", "Start the ranks in DIR. The default is the current directory."),
    SEARCH_PATH(PROGRAM, "-path DIRS", "Look for the program in these directories, before those of PATH."),

    DIALECT(
            ALL_PROGRAMS,
            "--dialect NAME",
            "Take the defaults of this launcher: jrun, openmpi4, openmpi5, hydra or intel."),
    APP_FILE(ALL_PROGRAMS, "--app -configfile FILE", "Read the programs from FILE, each on a line with its options."),
    JOB_VARIABLE(ALL_PROGRAMS, "-genv NAME VALUE", "As -env, which wins over it."),
    JOB_INHERIT_LIST(ALL_PROGRAMS, "-genvlist NAMES", "As -envlist."),
    JOB_INHERIT_NONE(ALL_PROGRAMS, "-genvnone", "As -envnone."),
    JOB_INHERIT_ALL(ALL_PROGRAMS, "-genvall", "As -envall."),
    JOB_INHERIT_ALL_BUT(ALL_PROGRAMS, "-genvexcl NAMES", "As -envexcl."),
    JOB_DIRECTORY(ALL_PROGRAMS, "-gwdir DIR", "As -wdir."),
    JOB_SEARCH_PATH(ALL_PROGRAMS, "-gpath DIRS", "As -path."),
    MCA(ALL_PROGRAMS, "--mca --gmca --omca --gomca NAME VALUE", "Set Open MPI's parameter OMPI_MCA_NAME."),
    PMIX_MCA(ALL_PROGRAMS, "--pmixmca --gpmixmca NAME VALUE", "Set PMIX_MCA_NAME."),
    PRTE_MCA(ALL_PROGRAMS, "--prtemca NAME VALUE", "Set PRTE_MCA_NAME."),
    TUNE(
            ALL_PROGRAMS,
            "--tune -am --amca FILES",
            "Read -x and --mca options from these files, or give Intel MPI its binary tuning file."),
    PREFIX(ALL_PROGRAMS, "--prefix DIR", "Put DIR/bin first in PATH, and DIR/lib in LD_LIBRARY_PATH."),
    PRELOAD_PROGRAM(ALL_PROGRAMS, "--preload-binary", "Run a temporary copy of the program on each host."),
    PRELOAD_FILE(ALL_PROGRAMS, "--preload FILE", "Copy FILE into the ranks' directory on each host."),
    PRELOAD_FILES(ALL_PROGRAMS, "--preload-files FILES", "The same for several: a,b."),
    INTERFACE(
            ALL_PROGRAMS,
            "-iface NAME",
            "Use this network interface for TCP, in MPI libraries, Charm++ and between agents."),
    FABRIC(
            ALL_PROGRAMS,
            "--fabric tcp|shm|ib|ib-ud",
            "Make MPI libraries use this network, and start no rank if a host lacks it. The default is $JRUN_FABRIC, or"
                    + " each library's own choice."),
    PREFLIGHT(
            ALL_PROGRAMS,
            "--preflight",
            "Run the quick checks of jrun doctor first, and start no rank if one finds a fault."),
    TORCH(
            ALL_PROGRAMS,
            "--torch",
            "Give the ranks all that torchrun gives a PyTorch script: RANK, MASTER_ADDR and the rest."),
    JAX(ALL_PROGRAMS, "--jax", "Let jax.distributed.initialize() work with no arguments."),
    UMASK(ALL_PROGRAMS, "-umask -gumask OCTAL", "Set the ranks' umask. The default is yours."),

    HOST_FILE(HOSTS, "-hostfile -f -machinefile FILE", "Read hosts from FILE, one on each line: a, a:2 or a slots=2."),
    DEFAULT_HOST_FILE(HOSTS, "--default-hostfile FILE", "The same, unless -hostfile is given too."),
    EXCLUDE(HOSTS, "--exclude LIST", "Leave these hosts out of any list, host file, allocation or ring."),
    HOST_FILE_OR_LIST(HOSTS, "-machine FILE|LIST", "As -hostfile if there is such a file, or else as -host."),
    UNIVERSE_SIZE(
            HOSTS,
            "-usize N",
            "Set MPI_UNIVERSE_SIZE. The default is the number of ranks, or of stated slots if that is larger."),
    LAUNCH_METHOD(
            HOSTS,
            "-r -rsh -launcher -bootstrap METHOD",
            "Start agents by ssh, jsch (built in), rsh, the program at a path, or through slurm, lsf, pbs, sge or flux; or use those of"
                    + " your ring, and fail if it can't serve. The default, auto, takes the ring, or else the scheduler whose job this is,"
                    + " or else ssh, or jsch if there is none. With local or fork, run every host's ranks on this machine."),
    RING(HOSTS, "--ring NAME", "Use the ring of this name. The default is $JRUN_RING, or else default."),
    WAIT(
            HOSTS,
            "--wait",
            "Start only when enough slots and GPUs are free, beside your other jobs on the ring or in the allocation."),
    NO_RING(HOSTS, "--no-ring", "Launch cold, even if a ring runs."),
    PORT_RANGE(
            HOSTS,
            "--port-range LOW:HIGH",
            "Listen only on these TCP ports: under a scheduler, in a ring, with --join, and for rank 0 of --torch or --jax."),
    REMOTE_SHELL(HOSTS, "-launcher-exec -bootstrap-exec PROGRAM", "Run PROGRAM in place of ssh."),
    REMOTE_SHELL_ARGUMENTS(HOSTS, "-bootstrap-exec-args WORDS", "Give ssh these arguments too, split at spaces."),
    JOIN(
            HOSTS,
            "--join HOST:PORT",
            "Form one job with the same command on other hosts, without ssh. Index 0 runs on HOST, and listens on PORT."
                    + " The default is $PET_MASTER_ADDR:$PET_MASTER_PORT."),
    JOIN_SIZE(HOSTS, "--join-size N", "How many hosts join, index 0 included. The default is $PET_NNODES."),
    JOIN_INDEX(
            HOSTS,
            "--join-index N",
            "This host's position among them. The default is $JOB_COMPLETION_INDEX, or $PET_NODE_RANK."),
    SECRET_FILE(HOSTS, "--secret-file FILE", "Read from FILE the secret that those hosts share."),
    FANOUT(
            HOSTS,
            "--fanout N",
            "Let each host start at most N others, which start the rest. The default is " + JobSettings.DEFAULT_FANOUT
                    + "."),

    RANKS_PER_HOST(PLACEMENT, "-N -npernode N", "Put N ranks on each host, and refuse more ranks than that holds."),
    RANKS_PER_TURN(PLACEMENT, "-ppn -perhost -grr N", "Deal N ranks to each host in turn, whatever its slots."),
    ONE_PER_HOST(PLACEMENT, "-pernode", "The same as -N 1."),
    RANKS_PER_SOCKET(PLACEMENT, "-npersocket N", "The same as --map-by ppr:N:socket."),
    PATTERN(PLACEMENT, "--ppr N:OBJECT", "The same as --map-by ppr:N:OBJECT."),
    BY_HOST(PLACEMENT, "-rr -bynode", "Deal one rank to each host in turn, as --map-by node does."),
    BY_SLOT(PLACEMENT, "-byslot -bycore", "Fill each host before the next. This is the default."),
    MAP_BY(
            PLACEMENT,
            "--map-by --mapby POLICY",
            "Deal ranks by slot, node or seq, or deal and bind them by core, numa, socket or ppr:N:OBJECT. Add"
                    + " :PE=N to bind each to N cores."),
    RANK_BY(PLACEMENT, "--rank-by --rankby ORDER", "Number the placed ranks by slot, node, fill or span."),
    RANK_FILE(PLACEMENT, "--rankfile -rf FILE", "Read each rank's host and cores from FILE: rank 0=a slot=0-1."),
    OVERSUBSCRIBE(
            PLACEMENT,
            "--oversubscribe",
            "Allow more ranks than slots, as by default, and more bound ranks than cores."),
    NO_OVERSUBSCRIBE(
            PLACEMENT, "--nooversubscribe", "Refuse more ranks than slots, or than your other jobs have left free."),
    NO_LOCAL(PLACEMENT, "--nolocal -skip-launch-node", "Put no ranks on the host that jrun runs on."),
    BIND_TO(
            PLACEMENT,
            "--bind-to --bindto -binding OBJECT",
            "Confine each rank to a hwthread, core, l1cache, l2cache, l3cache, numa or socket. The default is none."),
    BIND_TO_CORE(PLACEMENT, "--bind-to-core", "The same as --bind-to core."),
    BIND_TO_SOCKET(PLACEMENT, "--bind-to-socket", "The same as --bind-to socket."),
    CORES_PER_RANK(PLACEMENT, "--cpus-per-proc --cpus-per-rank N", "Bind each rank to N cores, as :PE=N does."),
    CPU_BIND(
            PLACEMENT,
            "--cpu-bind POLICY",
            "Bind as Cray PALS does: depth, thread, core, numa, socket, list:0-3:4-7, mask:0xf,0xf0 or none."),
    DEPTH(PLACEMENT, "--depth -d N", "Bind each rank to N CPUs, or with --cpu-bind core to N cores."),
    CORE_SET(PLACEMENT, "--cpu-set --cpu-list LIST", "Use only these cores of each host, such as 0-3,8."),
    USE_HWTHREADS(PLACEMENT, "--use-hwthread-cpus", "Count hardware threads where these options count cores."),
    GPUS_PER_RANK(
            PLACEMENT,
            "--gpus-per-rank -gpus-per-proc -g N",
            "Show each rank N of its host's GPUs, and no other rank the same."),
    REPORT_BINDINGS(PLACEMENT, "--report-bindings", "Draw on stderr which CPUs each rank has."),
    DISPLAY_MAP(PLACEMENT, "--display-map -print-rank-map", "List each host's ranks on stderr, then run."),
    DISPLAY_ALLOCATION(PLACEMENT, "--display-allocation", "List each host's slots on stderr, then run."),
    DISPLAY(PLACEMENT, "--display LIST", "Any of the three above: bindings,map,allocation."),

    STDIN(STREAMS, "--stdin all|none|RANKS", "Choose who gets jrun's standard input, such as 0,2-4. The default is 0."),
    STDIN_OR_PRELOAD(STREAMS, "-s all|none|RANKS", "The same. In Open MPI's dialects, -s alone is --preload-binary."),
    LABEL(STREAMS, "-l -prepend-rank", "Begin each line of output with its rank: [0] text."),
    TAG(STREAMS, "--tag-output", "Begin each line with its job, rank and stream: [1,0]<stdout>:text."),
    LABEL_PATTERN(
            STREAMS, "-prepend-pattern PATTERN", "Begin each line with PATTERN, where %r is the rank and %h its host."),
    TIMESTAMP(STREAMS, "--timestamp-output -prepend-timestamp", "Begin each line with the time."),
    MERGE(STREAMS, "--merge-stderr-to-stdout", "Send the ranks' standard error where their standard output goes."),
    OUTPUT_DIRECTORY(STREAMS, "--output-dir DIR", "Write the output to a file for each rank and stream, under DIR."),
    STDOUT_PATTERN(
            STREAMS, "-outfile-pattern -outfile PATTERN", "Write standard output to these files, such as out.%r."),
    STDERR_PATTERN(STREAMS, "-errfile-pattern -errfile PATTERN", "The same for standard error."),
    OUTPUT_TREE(
            STREAMS,
            "--output-filename --output-directory DIR",
            "Copy the output to DIR/1/rank.0/stdout and so on. With DIR:nocopy, don't show it."),
    OUTPUT_LIST(
            STREAMS, "--output LIST", "Any of tag, rank, timestamp, merge, dir=DIR and file=NAME, as in Open MPI 5."),

    FOLD(STREAMS, "--fold", "Show a line that several ranks wrote alike once: [0-7] text."),
    SHOWN_RANKS(
            STREAMS,
            "--output-ranks RANKS",
            "Show only these ranks' output, such as 0,4-7. A failed rank's last words still show."),
    TERMINAL(
            STREAMS,
            "--pty RANK",
            "Give this rank your terminal, for gdb or Python's breakpoint(). Ctrl-] ends the job."),

    KEEP_GOING(
            ENDINGS,
            "--keep-going -disable-auto-cleanup",
            "When a rank fails, let the others finish. The status is the first failure's."),
    FAULT_TOLERANCE(
            ENDINGS,
            "--with-ft MODE",
            "With ulfm, Open MPI 5's ranks hear of a dead rank or a lost host, and go on. The status is theirs."),
    ALL_EXIT_CODES(ENDINGS, "-print-all-exitcodes", "Say on stderr with which code each rank exits."),
    GRACE(
            ENDINGS,
            "--grace SECONDS",
            "When ending a job, wait this long between the first signal and KILL. The default is "
                    + JobSettings.DEFAULT_SIGNAL_GRACE_MILLIS / 1000 + " after a signal and "
                    + JobSettings.DEFAULT_FAILURE_GRACE_MILLIS / 1000 + " after a failure, or with --torch "
                    + JobSettings.DEFAULT_SIGNAL_GRACE_MILLIS / 1000 + " after both."),
    TIMEOUT(ENDINGS, "--timeout SECONDS", "End the job after this long, with status 124. 0 sets no limit."),
    RESTART(
            ENDINGS,
            "--restart N",
            "Start a failed job again, up to N times. JRUN_ATTEMPT counts from 1, and --timeout covers all attempts."),
    RESTART_ARGUMENTS(
            ENDINGS,
            "--restart-args WORDS",
            "When the job resumes, add these arguments to each program's. They are split at spaces outside quotes."),
    CHECKPOINT(
            ENDINGS,
            "--checkpoint GLOB",
            "The program's checkpoint files. The job resumes exactly when one exists, in the first attempt too."),
    HOST_CHECK(
            ENDINGS,
            "--host-check PROGRAM",
            "Run this on each host before every attempt. A spare replaces a host where it fails."),
    HANG_TIMEOUT(
            ENDINGS,
            "--hang-timeout TIME",
            "After this long with no output and no change to a checkpoint, show the stacks and fail with 124."),
    WARN_BEFORE(
            ENDINGS,
            "--warn-before TIME[:SIGNAL]",
            "Send the ranks USR1, or this signal, that long before the allocation or the --timeout ends."),
    BACKTRACE(
            ENDINGS,
            "--backtrace",
            "Report the function, file and line of a crash, with any MPI library and no core file."),
    STACKS(ENDINGS, "--stacks", "At the --timeout, or when a scheduler ends the job, show where the ranks are."),
    OPEN_MPI_STACKS(ENDINGS, "--get-stack-traces --report-state-on-timeout", "The same."),
    STALL(
            ENDINGS,
            "--stall SECONDS",
            "Show where the ranks are after this long without output, and let the job go on. 0 turns it off."),
    START_TIMEOUT(
            ENDINGS,
            "--start-timeout SECONDS",
            "Give up on hosts and ranks that have not arrived after this long. By default hosts have "
                    + JobSettings.DEFAULT_HOST_START_MILLIS / 1000 + " (with --join "
                    + JobSettings.DEFAULT_JOIN_MILLIS / 1000 + "), Charm++ ranks "
                    + JobSettings.DEFAULT_CHECK_IN_MILLIS / 1000 + ", and others no limit. 0 sets no limit."),
    LOST_AFTER(
            ENDINGS,
            "--lost-after SECONDS",
            "Count a host as lost when it has been silent this long. The least is 1, and the default "
                    + JobSettings.DEFAULT_LOST_AFTER_MILLIS / 1000 + "."),

    WORKERS(
            CHARM,
            "+p ++p N",
            "Run N Charm++ workers (PEs) in all. The default is 1. As for the next two, N may be joined: +p4."),
    WORKERS_PER_RANK(CHARM, "++ppn +ppn N", "Give each rank N workers. More than 1 needs an SMP build."),
    PROCESSES(CHARM, "+n ++n ++np N", "Start N ranks. The default is +p divided by ++ppn."),
    PROCESSES_PER_OBJECT(
            CHARM,
            "++processPerHost ++processPerSocket ++processPerCore ++processPerPU N",
            "Start N ranks for each host, socket, core or hardware thread."),
    WORKER_PER_OBJECT(
            CHARM,
            "++oneWthPerHost ++oneWthPerSocket ++oneWthPerCore ++oneWthPerPU",
            "Run a worker for each, shared among a host's ranks. It needs an SMP build."),
    AUTO_PROVISION(
            CHARM, "++auto-provision ++autoProvision", "Fill the hosts, in the way that suits the program's build."),
    LOCAL(CHARM, "++local", "Run on this host only."),
    NODELIST(
            CHARM,
            "++nodelist FILE",
            "Read hosts from FILE. The default is $NODELIST, a scheduler's hosts, ./nodelist or ~/.nodelist."),
    NODE_GROUP(CHARM, "++nodegroup NAME", "Use this group of the nodelist. The default is main."),
    HOST_COUNT(CHARM, "++numHosts N", "Use only the first N hosts."),
    CHARM_REMOTE_SHELL(CHARM, "++remote-shell PROGRAM", "Run PROGRAM in place of ssh. The default is $CONV_RSH."),
    VIA_MPIEXEC(
            CHARM,
            "++mpiexec ++mpiexec-no-n",
            "Leave hosts and logins to the scheduler. Outside one, use a nodelist only if it is named."),
    RUN_SCRIPT(CHARM, "++runscript PROGRAM", "Start each rank as PROGRAM, with its command line as the arguments."),
    CHECK_IN_TIMEOUT(CHARM, "++timeout SECONDS", "As --start-timeout."),
    TIME_LIMIT(CHARM, "++timelimit SECONDS", "As --timeout."),
    BATCH(CHARM, "++batch ++maxssh N", "As --fanout."),
    CHARM_VERBOSE(CHARM, "++verbose", "As -v."),
    CHARM_QUIET(CHARM, "++quiet", "As -q. It goes to the program too."),
    RUNTIME_FLAG(
            CHARM,
            "+FLAG",
            "Any other + word is the runtime's. Only for a multicore build may it precede the program."),
    CHARM_HELP(CHARM, "++help", "As -h."),
    RANDOM_ADDRESSES(CHARM, "++va-randomization", "Keep address randomization on, which charmrun's ranks have off."),
    CHARM_AS_EVER(CHARM, "++scalable-start", "Accepted: jrun behaves so anyway."),
    CHARM_OWN_NAME(CHARM, "++usehostname", "Accepted: ranks reach jrun on loopback."),
    CHARM_OWN_ADDRESS(CHARM, "++useip ADDRESS", "The same."),

    DRY_RUN(
            INFORMATION,
            "--dry-run --do-not-launch",
            "Show the plan, and contact nothing. With -v, show the environment too."),
    JSON(INFORMATION, "--json", "With --dry-run, print the plan as JSON."),
    RECORD(
            INFORMATION,
            "--record FILE",
            "Write what the run used and how it ended to FILE, as JSON, for jrun diff. $JRUN_RECORD_DIR records every run."),
    ALIAS(INFORMATION, "-a NAME", "Name the job, for jrun ps, top, stacks, debug and kill, and mpd's commands."),
    VERBOSE(INFORMATION, "-v --verbose", "Say on stderr what jrun is doing."),
    TIMING(
            INFORMATION,
            "--timing",
            "At the end, say on stderr how long each stage took, and which host was the slowest."),
    SUMMARY(
            INFORMATION,
            "--summary",
            "At the end, say on stderr what the ranks used, and which of them the others waited for."),
    QUIET(INFORMATION, "-q --quiet", "Leave out warnings about the command line and its files."),
    HELP(
            INFORMATION,
            "-h --help",
            "List the common options. --help=all lists every one, and --help=TOPIC those for a topic."),
    VERSION(INFORMATION, "-V --version -info", "Print jrun's version."),

    AS_EVER(
            NEEDLESS,
            "--allow-run-as-root --noprefix --novm --do-not-resolve --disable-recovery --fwd-environment -disable-x"
                    + " -disable-hostname-propagation -enable-hostname-propagation -enable-auto-cleanup -ordered-output -1",
            "jrun behaves so anyway."),
    OTHER_DAEMONS(
            NEEDLESS,
            "--leave-session-attached --debug-daemons --debug-daemons-file --debug-devel --fwd-mpirun-port --use-regexp"
                    + " --hetero-nodes --enable-instant-on-support --no-aggregate-help --no-app-prefix -silent-abort",
            "These concern another launcher's daemons and messages."),
    OTHER_PARTS(
            NEEDLESS,
            "-demux -topolib -rmk -recvtimeout -branch-count --personality --tmpdir VALUE",
            "These choose among another launcher's parts."),
    OWN_ADDRESS(NEEDLESS, "-localhost -ifhn NAME", "No agent connects back to jrun."),

    STATE_REPORTS(
            WARNED,
            "--show-progress --output-proctable --display-topo --display-devel-map --display-devel-allocation"
                    + " --display-diffable-map -prot -profile",
            "jrun has no such report."),

    DEBUGGER(
            REFUSED,
            "-gdb -gdba -gdb-args -tv -tvsu --debug --debugger --xterm -enable-x --stop-on-exec --stop-in-init --stop-in-app",
            "Start gdb on one rank, as in jrun --pty 0 -np 1 gdb ./app : -np 3 ./app, or attach it with jrun debug."),
    PROFILER(
            REFUSED,
            "-gtool -gtoolfile -aps -mps -trace -trace-imbalance -check_mpi",
            "jrun has no profiler support. Put the tool before the program, or load it with -x LD_PRELOAD=LIBRARY."),
    OTHER_PLACEMENT(
            REFUSED,
            "-rankmap -order-nodes --cartofile -cf --max-vm-size --add-host --add-hostfile",
            "jrun places ranks by other options: -host, --map-by, --bind-to and --rankfile."),
    WIDE_INTEGERS(REFUSED, "-ilp64", "Load Intel MPI's library yourself, with -genv LD_PRELOAD libmpi_ilp64.so."),
    MEMORY_POLICY(REFUSED, "-membind", "jrun sets no memory policy. Put numactl before the program."),
    OTHER_START(
            REFUSED,
            "--exec-agent --index-argv-by-rank --set-cwd-to-session-dir --stream-buffering",
            "jrun starts the program as it is named. Put a script or a tool such as stdbuf before it."),
    LIBRARY_REQUESTS(
            REFUSED,
            "-memory-alloc-kinds --initial-errhandler --pset",
            "jrun passes no such request to the MPI library. Make it in the program."),
    LIBRARY_PARAMETERS(
            REFUSED,
            "--display-comm --display-comm-finalize --gpu-support",
            "Give the library its parameter, as in --mca ompi_display_comm mpi_init."),
    OTHER_PATHS(REFUSED, "-hybrid-hosts", "Build jrun for each kind of host, and install it at the same path."),
    RECOVERY(
            REFUSED,
            "--enable-recovery --continuous --max-restarts",
            "jrun restarts no single rank. --restart N starts the whole job again, and --keep-going or --with-ft ulfm"
                    + " lets the other ranks go on."),
    XML(REFUSED, "--xml --xml-file", "jrun writes no XML. --tag-output labels each line."),
    CHARM_DEBUGGER(
            REFUSED,
            "++debug ++debug-no-pause ++debug-commands ++debugger ++in-xterm ++xterm ++display ++ssh-display ++no-xrdb"
                    + " ++charmdebug ++interactive",
            "Attach gdb with jrun debug, or start a debugger in batch mode with ++runscript."),
    CHARM_SERVER(
            REFUSED,
            "++server ++server-port ++server-auth ++shrinkexpand ++newp ++oldp ++hierarchical-start ++child-charmrun",
            "It needs charmrun's own server, such as CCS. Leave it out, or use charmrun."),
    OTHER_RUNTIME(
            REFUSED,
            "--dvm --hnp --ompi-server -nameserver --launch-agent --report-uri --report-pid --report-events --runtime-options"
                    + " --rtos --forward-signals --report-child-jobs-separately --spawn-timeout --app-prefix"
                    + " -pmi-port -file -soft -bnr",
            "It needs another launcher's own runtime. Leave it out, or use that launcher.");

    /** The spellings that have been found. Indexing them all would cost every launch a millisecond. */
    private static final Map<String, Option> BY_NAME = new ConcurrentHashMap<>();

    private final OptionGroup group;
    private final String synopsis;
    private final String description;

    Option(OptionGroup group, String synopsis, String description) {
        this.group = group;
        this.synopsis = synopsis;
        this.description = description;
    }

    /** Takes a spelling with one dash or two. */
    static @Nullable Option spelled(String spelling) {
        return spelling.startsWith("-") && !spelling.contains("+") ? named(withoutDashes(spelling)) : null;
    }

    /** As Hydra reads a spelling. A single letter keeps its case, since jrun has -N and -n, and -V and -v. */
    static @Nullable Option inAnyCase(String spelling) {
        Option exact = spelled(spelling);
        if (exact != null
                || !spelling.startsWith("-")
                || withoutDashes(spelling).length() < 2) {
            return exact;
        }
        Option other = spelled(spelling.toLowerCase(Locale.ROOT));
        return other == HELP || other == VERSION ? null : other;
    }

    static @Nullable Option ofCharmrun(String spelling) {
        return spelling.startsWith("+") ? named(spelling) : null;
    }

    private static @Nullable Option named(String name) {
        return BY_NAME.computeIfAbsent(name, Option::search);
    }

    private static @Nullable Option search(String name) {
        for (Option option : values()) {
            if (option.synopsis.contains(name)) {
                for (String spelling : option.spellings()) {
                    if (withoutDashes(spelling).equals(name)) {
                        return option;
                    }
                }
            }
        }
        return null;
    }

    /** charmrun's spellings stay as they are. */
    static String withoutDashes(String spelling) {
        return spelling.startsWith("+") ? spelling : spelling.substring(spelling.startsWith("--") ? 2 : 1);
    }

    public OptionGroup group() {
        return group;
    }

    /** The option's spellings, each with its customary dashes. */
    public List<String> spellings() {
        return synopsisTokens(true);
    }

    List<String> valueLabels() {
        return synopsisTokens(false);
    }

    private List<String> synopsisTokens(boolean dashed) {
        var tokens = new ArrayList<String>();
        for (String token : synopsis.split(" ", -1)) {
            if ((token.startsWith("-") || token.startsWith("+")) == dashed) {
                tokens.add(token);
            }
        }
        return tokens;
    }

    public String description() {
        return description;
    }
}
