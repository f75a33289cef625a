package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.watch.RankWatch;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.WorldSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Ends a job whose wrapper or container keeps the ranks from forming one world. Owned by the loop's thread. */
final class WrapperChecks {
    /** For a job whose ranks are meant to run MPI programs each on its own. */
    private static final String ALLOW_ALONE = "JRUN_ALLOW_SINGLETONS";

    /** With one of these, MPICH and Intel MPI may do without shared memory. */
    private static final List<String> NO_SHARED_MEMORY =
            List.of("MPIR_CVAR_NOLOCAL", "MPIR_CVAR_NO_LOCAL", "I_MPI_FABRICS");

    /** Fails the job for a rank. */
    interface Refusal {
        void refuse(int rank, String problem, String remedy);
    }

    final RankWatch watch;

    private final WorldSpec spec;
    private final RankStarter starter;
    private final Refusal refusal;
    private final Set<Integer> joined = new HashSet<>();
    private boolean refused;

    WrapperChecks(EventLoop loop, WorldSpec spec, RankStarter starter, Refusal refusal) {
        this.spec = spec;
        this.starter = starter;
        this.refusal = refusal;
        watch = new RankWatch(loop, this::startedAlone, this::checkSharedMemory);
    }

    void start(Collection<Rank> started) {
        List<Rank> ranks = new ArrayList<>(started).reversed();
        for (Rank rank : ranks) {
            if (starter.mayBeWrapper(rank.number)
                    && !watch.offer(
                            rank.number,
                            spec.job().programOf(rank.number),
                            rank.pid,
                            name -> find(rank.number, name))) {
                break;
            }
        }
        watch.start(!ranks.isEmpty()
                && programOf(ranks.getFirst().number).command().getFirst().endsWith("env"));
    }

    /** On the watch's thread. */
    private String find(int rank, String name) {
        String path = name.contains("/")
                ? PathSearch.within(programOf(rank).directory(), name)
                : PathSearch.find(name, spec.job().forwarded());
        return path == null ? "" : path;
    }

    void joined(int rank) {
        joined.add(rank);
        watch.settle(rank);
        checkSharedMemory();
    }

    void exited(int rank, boolean succeeded) {
        watch.settle(rank);
        if (succeeded && watch.ranAsAnotherUser(rank)) {
            startedAlone(rank);
        }
    }

    private void checkSharedMemory() {
        if (!refused
                && !joined.isEmpty()
                && watch.sawPrivateSharedMemory()
                && NO_SHARED_MEMORY.stream().map(starter::setting).allMatch(String::isEmpty)) {
            refused = true;
            refusal.refuse(
                    Collections.min(joined),
                    "has a private /dev/shm in its container, and its MPI library needs one that the host's ranks share",
                    "Give them all the same: for Podman and Docker with --ipc=host, and for Apptainer by mounting nothing there.");
        }
    }

    private void startedAlone(int rank) {
        if ((spec.job().size() > 1 || spec.isSpawned())
                && !joined.contains(rank)
                && starter.setting(ALLOW_ALONE).isEmpty()) {
            refusal.refuse(rank, "initialised MPI as a job of its own, since " + removal(rank), remedy());
        }
    }

    /** For a rank that failed: Open MPI often does where its variables are gone. Empty if they weren't. */
    String hintFor(int rank) {
        return joined.contains(rank)
                        || watch.strippedCommandOf(rank).isEmpty()
                        || !starter.setting(ALLOW_ALONE).isEmpty()
                ? ""
                : "It could not have joined the job, since " + removal(rank) + ".";
    }

    /** Names the words that come before the program, or else the script that starts it. */
    private String removal(int rank) {
        List<String> command = programOf(rank).command();
        int start = Collections.lastIndexOfSubList(command, watch.strippedCommandOf(rank));
        List<String> wrapper = JobSecrets.of(spec.job(), spec.job().forwarded())
                .hide(command)
                .subList(0, start > 0 && start < command.size() ? start : 1);
        return "the wrapper " + Format.quoted(String.join(" ", wrapper)) + " removed jrun's variables";
    }

    private static String remedy() {
        return "Have it pass on PMI_*, PMIX_*, OMPI_* and descriptor 3, as the same user. If each rank is meant to run alone, set "
                + ALLOW_ALONE + "=1.";
    }

    private AppSpec programOf(int rank) {
        return spec.job().programs().get(spec.job().programOf(rank));
    }
}
