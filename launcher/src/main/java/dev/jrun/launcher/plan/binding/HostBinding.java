package dev.jrun.launcher.plan.binding;

import dev.jrun.env.Framework;
import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.Binding;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.libpmix.PmixWorld;
import dev.jrun.posix.libc.Affinity;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job's binding, worked out on this host and applied to its ranks. Owned by the thread that starts them. */
public final class HostBinding {
    private static final int MAX_PREVIEWED = 10_000;

    private final Binding binding;
    private final String hostName;
    private final Topology topology = SysfsTopology.read(HostBinding::readAsThisThread);
    private final List<Integer> ranks;
    private final IntFunction<Map<String, String>> environmentOf;
    private final List<ThreadCpus.Share> shares;
    private final List<BitSet> cpus;
    private final boolean confines;
    /** Whether some ranks outnumber the CPUs that they share, and so must not spin while they wait. */
    private final boolean crowded;

    private final List<Gpus.Share> gpus;
    private final List<List<String>> ports;

    /**
     * Makes the plan.
     *
     * @param environmentOf what each rank of the job would get, by its number
     * @param occupied what a spawned world's job holds already, or for a first world what other jobs do
     * @throws LaunchException if the host lacks what was asked for
     */
    public HostBinding(
            JobSpec job,
            int host,
            IntFunction<Map<String, String>> environmentOf,
            Occupied occupied,
            boolean spawned,
            Consumer<String> notices) {
        binding = job.binding();
        hostName = job.hostName(host);
        ranks = job.placement().ranksOn(host);
        this.environmentOf = environmentOf;
        List<List<PciDevice>> places;
        if (binding.gpusPerRank() == 0) {
            gpus = Collections.nCopies(ranks.size(), Gpus.Share.NONE);
            places = List.of();
            ports = Collections.nCopies(ranks.size(), List.of());
        } else {
            List<Map<String, String>> environments =
                    ranks.stream().map(environmentOf::apply).toList();
            Gpus found = GpuFinder.find("", environments.getFirst());
            List<Gpus.Share> own = found.shareOut(
                    binding.gpusPerRank(),
                    binding.ranksPerGpu(),
                    environments,
                    spawned ? occupied.gpus() : null,
                    hostName);
            if (!spawned && !occupied.gpus().isEmpty()) {
                own = found.shareOut(
                        binding.gpusPerRank(), binding.ranksPerGpu(), environments, occupied.gpus(), hostName);
            }
            // A PyTorch script takes the device whose number is its LOCAL_RANK.
            gpus = job.settings().framework() == Framework.TORCH ? Gpus.showingAll(own) : own;
            places = gpus.stream()
                    .map(share -> share.ids().stream().map(found::placeOf).toList())
                    .toList();
            ports = places.stream().map(new NearestPorts("")::take).toList();
        }
        shares = spawned
                ? plan(job, host, topology, environmentOf, occupied, places, notices)
                : planBeside(job, host, occupied.cpus(), places, notices);
        cpus = shares.stream().map(ThreadCpus.Share::cpus).toList();
        confines = (binding.confinesRanks() && !spawned) || !cpus.stream().allMatch(topology.allowed()::equals);
        crowded = cpus.stream().distinct().anyMatch(set -> Collections.frequency(cpus, set) > set.cardinality());
    }

    /** A first world keeps off other jobs' CPUs if the rest give each rank as many, and it has no reason to want those. */
    private List<ThreadCpus.Share> planBeside(
            JobSpec job, int host, BitSet taken, List<List<PciDevice>> gpus, Consumer<String> notices) {
        var free = (BitSet) topology.allowed().clone();
        free.andNot(taken);
        List<ThreadCpus.Share> alone = plan(job, host, topology, environmentOf, null, gpus, notices);
        BitSet wanted = CpuSets.union(alone.stream().map(ThreadCpus.Share::cpus).toList());
        boolean confined = alone.stream().anyMatch(share -> !share.cpus().equals(topology.allowed()));
        if (!confined
                || !wanted.intersects(taken)
                || free.cardinality() < ranks.size()
                || binding.namesCpus()
                || binding.followsGpus()) {
            return alone;
        }
        try {
            List<ThreadCpus.Share> beside = plan(
                    job.withBinding(binding.refusingOverload()),
                    host,
                    topology.within(free),
                    environmentOf,
                    null,
                    gpus,
                    _ -> {});
            return IntStream.range(0, alone.size())
                            .allMatch(i -> beside.get(i).cpus().cardinality()
                                    >= alone.get(i).cpus().cardinality())
                    ? beside
                    : alone;
        } catch (LaunchException tooFew) {
            return alone;
        }
    }

    public boolean confines() {
        return confines;
    }

    /** Shows each rank's share, if the job asks. {@code portsOf} gives the RDMA ports that a rank is kept to. */
    public void report(int size, IntFunction<List<String>> portsOf, Consumer<String> notices) {
        for (int i = 0; binding.report() && i < ranks.size(); i++) {
            // Padded, so that the pictures line up.
            String number = Integer.toString(ranks.get(i));
            String padding = " ".repeat(Integer.toString(size - 1).length() - number.length());
            List<String> own = portsOf.apply(i);
            notices.accept("rank " + padding + number + " on " + hostName + ": " + reportOf(i)
                    + (own.isEmpty() ? "" : ", NIC " + String.join(",", own)));
        }
    }

    /** The binding's own plan, fitted to the ranks' GPUs and threads. {@code gpus} has a list for each rank, or none. */
    private static List<ThreadCpus.Share> plan(
            JobSpec job,
            int host,
            Topology topology,
            IntFunction<Map<String, String>> environmentOf,
            @Nullable Occupied occupied,
            List<List<PciDevice>> gpus,
            Consumer<String> notices) {
        var ofProgram = new HashMap<Integer, ThreadRequest>();
        List<ThreadRequest> requests = job.placement().ranksOn(host).stream()
                .map(rank -> ofProgram.computeIfAbsent(
                        job.programOf(rank), _ -> ThreadRequest.of(environmentOf.apply(rank))))
                .toList();
        BitSet taken = occupied == null ? new BitSet() : occupied.cpus();
        Topology usable = CpuPlanner.usableBy(job, host, topology);
        Binding binding = job.binding();
        List<BitSet> planned;
        try {
            planned = CpuPlanner.plan(job, host, topology, taken, notices);
        } catch (LaunchException noRoom) {
            if (occupied == null) {
                throw noRoom;
            }
            binding = binding.with(null, Binding.Origin.IMPLIED);
            planned = Collections.nCopies(requests.size(), usable.allowed());
        }
        if (binding.followsGpus()) {
            planned = nearGpus(gpus, usable.allowed(), planned);
        }
        List<ThreadCpus.Share> shares = ThreadCpus.fit(binding, usable, taken, planned, requests);
        if (job.settings().verbose()
                && !shares.stream().map(ThreadCpus.Share::cpus).toList().equals(planned)) {
            notices.accept(
                    "the ranks on " + job.hostName(host)
                            + " get CPUs to suit their OpenMP threads, since no binding was chosen; --report-bindings shows them");
        }
        return shares;
    }

    /** A rank whose GPUs have no allowed CPU near them isn't bound. The plan stays where the host doesn't say what is near. */
    static List<BitSet> nearGpus(List<List<PciDevice>> gpus, BitSet allowed, List<BitSet> planned) {
        if (gpus.stream().flatMap(List::stream).allMatch(gpu -> gpu.cpus().isEmpty())) {
            return planned;
        }
        return gpus.stream()
                .map(own -> CpuSets.common(
                        CpuSets.union(own.stream().map(PciDevice::cpus).toList()), allowed))
                .map(near -> near.isEmpty() ? allowed : near)
                .toList();
    }

    /** Whether hosts will fit the binding to threads, as far as the variables that the launcher sends can tell. */
    public static boolean fitsThreads(JobSpec job) {
        return job.programs().stream()
                .anyMatch(program -> ThreadCpus.appliesTo(job.binding(), ThreadRequest.of(sentTo(program, job))));
    }

    private static Map<String, String> sentTo(AppSpec program, JobSpec job) {
        return RankEnvironment.common(Map.of(), job.forwarded(), program.variables(), program.directory());
    }

    /** The CPUs that each rank on the launcher's own host would get, by its number. None if they are too many to list. */
    public static Map<Integer, String> preview(JobSpec job, Topology own, Consumer<String> notices) {
        if (IntStream.of(job.placement().hostOfEachRank())
                        .filter(host -> host == job.launcherHost())
                        .count()
                > MAX_PREVIEWED) {
            return Map.of();
        }
        List<Integer> ranks = job.placement().ranksOn(job.launcherHost());
        List<ThreadCpus.Share> shares = plan(
                job,
                job.launcherHost(),
                own,
                rank -> sentTo(job.programs().get(job.programOf(rank)), job),
                null,
                List.of(),
                notices);
        var lists = new LinkedHashMap<Integer, String>();
        for (int i = 0; i < ranks.size(); i++) {
            lists.put(ranks.get(i), CpuList.text(shares.get(i).cpus()));
        }
        return lists;
    }

    private String reportOf(int localRank) {
        var report = new StringBuilder(topology.draw(cpus.get(localRank)) + " " + describe(cpus.get(localRank)));
        if (!confines) {
            report.append(", not bound");
        }
        gpus.get(localRank).variables().forEach((name, value) -> report.append(", " + name + "=" + value));
        return report.toString();
    }

    static String describe(BitSet cpus) {
        return (cpus.cardinality() == 1 ? "CPU " : "CPUs ") + CpuList.text(cpus);
    }

    public Map<String, String> variablesOf(int localRank) {
        var variables = new LinkedHashMap<>(gpus.get(localRank).variables());
        variables.putAll(shares.get(localRank).variables());
        if (crowded) {
            Map<String, String> own = environmentOf.apply(ranks.get(localRank));
            StartupEnvironment.yieldHints().forEach((name, value) -> {
                if (!own.containsKey(name)) {
                    variables.put(name, value);
                }
            });
        }
        return variables;
    }

    /** The rank's position on the host, at which ranks that share their GPUs count as one. */
    public int deviceOf(int localRank) {
        return binding.gpusPerRank() == 0
                ? localRank
                : gpus.stream().distinct().toList().indexOf(gpus.get(localRank));
    }

    /** None if the ranks aren't bound. */
    public List<PmixWorld.Location> locations() {
        return confines ? Localities.of(topology, cpus) : List.of();
    }

    /** The RDMA ports that are nearest to the rank's GPUs. Every rank of a host has some, or none has. */
    public List<String> portsOf(int localRank) {
        return ports.get(localRank);
    }

    public void addShareOf(int localRank, Occupied occupied) {
        occupied.cpus().or(cpus.get(localRank));
        occupied.gpus().addAll(gpus.get(localRank).ids());
    }

    /** Until {@link #leave}, this thread and what it starts have the rank's CPUs. posix_spawn has no other way. */
    public void enter(int localRank) {
        moveTo(cpus.get(localRank));
    }

    public void leave() {
        moveTo(topology.allowed());
    }

    private void moveTo(BitSet set) {
        try {
            if (confines) {
                Affinity.setForThisThread(set);
            }
        } catch (Errno refusal) {
            throw new LaunchException(
                    "cannot bind to " + describe(set) + " on " + hostName + ": " + refusal.getMessage(),
                    "Run with --bind-to none.");
        }
    }

    /** Reads this thread's status in place of the process's, since each job in a ring's member has its own CPU mask. */
    static String readAsThisThread(String path) {
        return FileSystem.readOrEmpty(
                path.equals(SysfsTopology.STATUS) ? "/proc/self/task/" + Processes.threadId() + "/status" : path);
    }
}
