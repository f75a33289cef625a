package dev.jrun.launcher.plan.job;

import dev.jrun.scheduler.Host;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What to run, and where.
 *
 * @param hosts the hosts that have ranks; a host is known everywhere by its index here
 * @param spareHosts the hosts that were named, but got no rank
 * @param slots the count stated for each of {@code hosts} and then of {@code spareHosts}, or 0 where none was
 * @param universeSize how many ranks MPI is told that it may usefully have, spawned ones included
 * @param launcherHost the index of the host that jrun itself runs on, or -1 if that one has no ranks
 * @param forwarded the part of the caller's environment that goes to every host
 */
public record JobSpec(
        List<Host> hosts,
        List<Host> spareHosts,
        List<Integer> slots,
        int universeSize,
        int launcherHost,
        Placement placement,
        Binding binding,
        List<AppSpec> programs,
        Map<String, String> forwarded,
        JobSettings settings) {

    public int size() {
        return placement.size();
    }

    public JobSpec withPrograms(List<AppSpec> others) {
        return new JobSpec(
                hosts, spareHosts, slots, universeSize, launcherHost, placement, binding, others, forwarded, settings);
    }

    public JobSpec withForwarded(Map<String, String> others) {
        return new JobSpec(
                hosts, spareHosts, slots, universeSize, launcherHost, placement, binding, programs, others, settings);
    }

    public JobSpec withBinding(Binding other) {
        return new JobSpec(
                hosts, spareHosts, slots, universeSize, launcherHost, placement, other, programs, forwarded, settings);
    }

    public JobSpec withSlots(List<Integer> others) {
        return new JobSpec(
                hosts,
                spareHosts,
                others,
                universeSize,
                launcherHost,
                placement,
                binding,
                programs,
                forwarded,
                settings);
    }

    public JobSpec toSurvey(List<Host> asked) {
        return ofSurvey(asked, programs, forwarded, settings);
    }

    /** What the agents of these hosts need to report their hardware: a job's settings and variables, and no files. */
    public static JobSpec ofSurvey(
            List<Host> asked, List<AppSpec> programs, Map<String, String> forwarded, JobSettings settings) {
        return new JobSpec(
                List.copyOf(asked),
                List.of(),
                Collections.nCopies(asked.size(), 0),
                asked.size(),
                -1,
                new Placement(List.of(new Placement.Sweep(0, asked.size(), 1, 1))),
                Binding.NONE,
                programs.stream()
                        .map(program -> program.withPreloaded(List.of()))
                        .toList(),
                forwarded,
                settings);
    }

    public String hostName(int host) {
        return hosts.get(host).name();
    }

    /** Such as "rank 3 on a". */
    public String describeRank(int rank) {
        return "rank " + rank + " on " + hostName(placement.hostOf(rank));
    }

    /** The index of the program that this rank runs. */
    public int programOf(int rank) {
        int program = 0;
        for (int end = programs.getFirst().rankCount();
                rank >= end;
                end += programs.get(program).rankCount()) {
            program++;
        }
        return program;
    }
}
