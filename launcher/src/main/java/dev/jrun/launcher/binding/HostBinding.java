package dev.jrun.launcher.binding;

import dev.jrun.launcher.job.Binding;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.libc.Affinity;
import dev.jrun.launcher.libc.DeviceFiles;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.libc.FileSystem;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** A job's binding, worked out on this host and applied to its ranks. Owned by the thread that starts them. */
public final class HostBinding {
    private final Binding binding;
    private final String hostName;
    private final Topology topology = Sysfs.read(FileSystem::readOrEmpty);
    private final List<BitSet> cpus;
    private final List<Map<String, String>> gpus;

    /**
     * Makes the plan, and reports it if the job asks.
     *
     * @param environmentOf what each rank of the job would get, by its number
     * @throws LaunchException if the host lacks what was asked for
     */
    public HostBinding(Job job, int host, IntFunction<Map<String, String>> environmentOf, Consumer<String> notices) {
        binding = job.binding();
        hostName = job.hostName(host);
        List<Integer> ranks = job.placement().ranksOn(host);
        cpus = CpuPlanner.plan(job, host, topology, notices);
        gpus = binding.gpusPerRank() == 0
                ? Collections.nCopies(ranks.size(), Map.of())
                : Gpus.find(DeviceFiles::isUsable, FileSystem::readOrEmpty)
                        .shareOut(
                                binding.gpusPerRank(),
                                ranks.stream().map(environmentOf::apply).toList(),
                                hostName);
        for (int i = 0; binding.report() && i < ranks.size(); i++) {
            // Padded, so that the pictures line up.
            String number = Integer.toString(ranks.get(i));
            String padding = " ".repeat(Integer.toString(job.size() - 1).length() - number.length());
            notices.accept("rank " + padding + number + " on " + hostName + ": " + reportOf(i));
        }
    }

    private String reportOf(int localRank) {
        var report = new StringBuilder(topology.draw(cpus.get(localRank)) + " " + describe(cpus.get(localRank)));
        if (!binding.confinesRanks()) {
            report.append(", not bound");
        }
        gpus.get(localRank).forEach((name, value) -> report.append(", " + name + "=" + value));
        return report.toString();
    }

    static String describe(BitSet cpus) {
        return (cpus.cardinality() == 1 ? "CPU " : "CPUs ") + NumberList.text(cpus);
    }

    public Map<String, String> variablesOf(int localRank) {
        return gpus.get(localRank);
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
            if (binding.confinesRanks()) {
                Affinity.setForThisThread(set);
            }
        } catch (Errno refusal) {
            throw new LaunchException(
                    "cannot bind to " + describe(set) + " on " + hostName + ": " + refusal.getMessage(),
                    "Run with --bind-to none.");
        }
    }
}
