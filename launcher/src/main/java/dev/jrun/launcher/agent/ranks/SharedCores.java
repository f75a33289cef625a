package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.base.process.HostNotes;
import dev.jrun.launcher.plan.binding.CpuList;
import dev.jrun.launcher.plan.binding.HostBinding;
import dev.jrun.launcher.plan.binding.Occupied;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Keeps a job's bound ranks off the CPUs and GPUs of the user's other jobs on this host, and tells those of its own. */
final class SharedCores implements AutoCloseable {
    private final HostNotes notes;

    /** A scheduler gives each of its jobs its own devices, and may number them alike. */
    SharedCores(Map<String, String> agentsEnvironment) {
        notes = new HostNotes("cores " + agentsEnvironment.getOrDefault("SLURM_JOB_ID", ""));
    }

    /** {@code plan} gets what the others hold. It throws if the host lacks what the job asks for. */
    HostBinding bind(int rankCount, Function<Occupied, HostBinding> plan) {
        var planned = new ArrayList<HostBinding>();
        try {
            notes.update(texts -> {
                var others = new Occupied();
                for (String text : texts) {
                    List<String> lines = text.lines().toList();
                    others.cpus()
                            .or(
                                    lines.getFirst().isBlank()
                                            ? new BitSet()
                                            : CpuList.set(lines.getFirst().strip()));
                    others.gpus().addAll(lines.subList(1, lines.size()));
                }
                planned.add(plan.apply(others));
                return textOf(planned.getFirst(), rankCount);
            });
        } catch (Errno noNote) {
            // The job then binds as if it were alone.
        }
        return planned.isEmpty() ? plan.apply(new Occupied()) : planned.getFirst();
    }

    private static String textOf(HostBinding binding, int rankCount) {
        var own = new Occupied();
        for (int localRank = 0; localRank < rankCount; localRank++) {
            binding.addShareOf(localRank, own);
        }
        return " " + (binding.confines() ? CpuList.text(own.cpus()) : "") + "\n" + String.join("\n", own.gpus());
    }

    @Override
    public void close() {
        notes.close();
    }
}
