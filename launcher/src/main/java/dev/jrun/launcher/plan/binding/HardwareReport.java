package dev.jrun.launcher.plan.binding;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.Binding.Level;
import dev.jrun.launcher.plan.job.JobSpec;
import java.util.List;
import java.util.Map;

/**
 * What one host has for a job. Hosts that agree have equal reports.
 *
 * @param topology as {@link Topology#lines} gives it, with the CPU mask
 * @param gpuCount how many GPUs the job's ranks would see
 */
public record HardwareReport(List<String> topology, int gpuCount) {
    /** Looks at this host, as the thread that would start the ranks sees it. {@code hostOwn} is the login's environment. */
    public static HardwareReport ofThisHost(JobSpec job, Map<String, String> hostOwn) {
        return new HardwareReport(
                SysfsTopology.read(HostBinding::readAsThisThread).lines(),
                countGpus(hostOwn, job.forwarded(), job.programs()));
    }

    /** The GPUs that a process with this environment sees on this host. */
    public static int countGpus(Map<String, String> environment) {
        return GpuFinder.find("", environment).visibleCount(environment);
    }

    /** Counts this host's GPUs, within any list such as CUDA_VISIBLE_DEVICES. Of several programs, the poorest counts. */
    public static int countGpus(Map<String, String> hostOwn, Map<String, String> forwarded, List<AppSpec> programs) {
        return programs.stream()
                .map(program -> RankEnvironment.common(hostOwn, forwarded, program.variables(), program.directory()))
                .mapToInt(HardwareReport::countGpus)
                .min()
                .orElse(0);
    }

    /** Such as "2 sockets, 16 cores, CPUs 0-31, 4 GPUs". */
    public String describe() {
        Topology parsed = Topology.parse(topology);
        return Format.count(parsed.usable(Level.SOCKET).size(), "socket") + ", "
                + Format.count(parsed.usable(Level.CORE).size(), "core") + ", "
                + HostBinding.describe(parsed.allowed()) + ", " + Format.count(gpuCount, "GPU");
    }

    /** Whether a variable such as CUDA_VISIBLE_DEVICES is among these. */
    public static boolean listsGpus(Map<String, String> variables) {
        return variables.containsKey(Gpus.NVIDIA)
                || variables.containsKey(Gpus.AMD)
                || variables.containsKey(Gpus.INTEL);
    }
}
