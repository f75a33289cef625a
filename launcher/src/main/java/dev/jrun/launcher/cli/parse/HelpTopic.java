package dev.jrun.launcher.cli.parse;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pages of jrun help. Each has a few sentences, and rows of the table of options. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
enum HelpTopic {
    HOSTS("""
            jrun logs in by ssh, or inside an allocation goes through the scheduler.

              jrun -np 16 -host a,b ./app
              jrun -hostfile hosts -N 4 ./app
            """, OptionGroup.HOSTS, Option.HOST_LIST),
    BINDING("""
            Ranks fill each host's slots in turn. Under the name jrun they are not bound
            unless you ask, or pin OpenMP threads. --dry-run shows the plan.

              jrun -np 8 --bind-to core --report-bindings ./app
              jrun --map-by ppr:2:socket:PE=8 -x OMP_NUM_THREADS=8 ./app
            """, OptionGroup.PLACEMENT),
    ENVIRONMENT(
            """
            Ranks get your variables on every host, except those that describe a host or a
            login. --dry-run -v shows each variable, and where it comes from.

              jrun -np 4 -x OMP_NUM_THREADS=2 ./app
            """,
            null,
            Option.EXPORT,
            Option.VARIABLE,
            Option.JOB_VARIABLE,
            Option.INHERIT_LIST,
            Option.INHERIT_NONE,
            Option.INHERIT_ALL_BUT,
            Option.MCA,
            Option.PREFIX,
            Option.DIRECTORY,
            Option.SEARCH_PATH,
            Option.UMASK),
    OUTPUT("""
            Lines of different ranks never mix. Rank 0 gets the input.

              jrun -np 64 --fold ./app
              jrun -np 64 --output-dir logs ./app
            """, OptionGroup.STREAMS),
    RESTARTS(
            """
            When a rank fails, jrun ends the job, and can start it again. A host that gets
            no rank is a spare. Times take a unit: 90s, 10m, 2h, 1:30:00.

              jrun -np 16 --restart 3 --checkpoint 'state.*' --restart-args --resume ./app
            """,
            null,
            Option.RESTART,
            Option.RESTART_ARGUMENTS,
            Option.CHECKPOINT,
            Option.HOST_CHECK,
            Option.EXCLUDE,
            Option.HANG_TIMEOUT,
            Option.WARN_BEFORE,
            Option.TIMEOUT,
            Option.GRACE,
            Option.KEEP_GOING,
            Option.FAULT_TOLERANCE,
            Option.LOST_AFTER),
    DEBUGGING(
            """
            For a job that is slow, hangs or crashes:

              jrun --summary -np 16 ./app   whom did the ranks wait for?
              jrun top JOB                  the same, while it runs
              jrun stacks JOB               where is each rank?
              jrun debug JOB 3              attach gdb to rank 3
              jrun doctor -host a,b ./app   are the hosts and the fabric sound?
            """,
            null,
            Option.SUMMARY,
            Option.BACKTRACE,
            Option.TERMINAL,
            Option.STALL,
            Option.HANG_TIMEOUT,
            Option.STACKS,
            Option.PREFLIGHT,
            Option.RECORD,
            Option.TIMING,
            Option.DRY_RUN,
            Option.VERBOSE),
    SLURM(
            """
            In a batch script or after salloc, jrun takes the allocation's hosts and its
            number of tasks. The same holds under LSF, PBS, Grid Engine and Flux.

              #SBATCH --nodes=4 --ntasks-per-node=32
              jrun ./app

            On the login node, jrun ps, top, stacks, debug and kill take the Slurm job's id.
            """,
            null,
            Option.RANKS,
            Option.RANKS_PER_HOST,
            Option.CORES_PER_RANK,
            Option.GPUS_PER_RANK,
            Option.EXCLUDE,
            Option.WARN_BEFORE,
            Option.STACKS,
            Option.LAUNCH_METHOD,
            Option.WAIT,
            Option.PORT_RANGE),
    FABRIC("""
            Each MPI library picks its own network, unless you name one.

              jrun --fabric ib --preflight -np 16 -host a,b ./app
            """, null, Option.FABRIC, Option.INTERFACE, Option.PREFLIGHT, Option.MCA, Option.SUMMARY),
    TRAINING(
            """
            jrun gives PyTorch and JAX the variables that their own launchers would.

              jrun --torch -N 8 --gpus-per-rank 1 -host a,b python train.py
            """,
            null,
            Option.TORCH,
            Option.JAX,
            Option.GPUS_PER_RANK,
            Option.RESTART,
            Option.JOIN,
            Option.JOIN_SIZE,
            Option.JOIN_INDEX,
            Option.SECRET_FILE),
    CHARM("""
            jrun takes charmrun's command line.

              jrun +p16 ++nodelist hosts ./namd3 input.conf
            """, OptionGroup.CHARM);

    final String introduction;
    private final @Nullable OptionGroup group;
    private final List<Option> further;

    HelpTopic(String introduction, @Nullable OptionGroup group, Option... further) {
        this.introduction = introduction;
        this.group = group;
        this.further = List.of(further);
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    List<Option> options() {
        return Stream.concat(further.stream(), Stream.of(Option.values()).filter(option -> option.group() == group))
                .toList();
    }
}
