package dev.jrun.scheduler;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Slurm, with one srun for all agents. Only unlike GPU counts or a heterogeneous job take more. */
final class Slurm implements Scheduler {
    private static final String JOB_ID = "SLURM_JOB_ID";

    /**
     * The {@code SLURM_*} variables that srun gets. It takes many others for options, which would break or shrink the
     * step.
     */
    private static final Set<String> SRUN_NEEDS = Set.of(
            JOB_ID,
            "SLURM_CONF",
            "SLURM_CONF_SERVER",
            "SLURM_CLUSTER_NAME",
            "SLURM_WORKING_CLUSTER",
            "SLURM_SACK_SOCKET");

    /** With one of these, a step of one task for each host gets fewer GPUs than the job has there. */
    private static final List<String> GPU_REQUESTS =
            List.of("SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_GPUS_PER_SOCKET", "SLURM_NTASKS_PER_GPU");

    /**
     * srun's options. Each overrides a site's or an outer step's default, which would confine the agents or end them
     * together.
     */
    private static final List<String> OPTIONS = List.of(
            "--ntasks-per-node=1",
            "--mpi=none",
            "--cpu-bind=none",
            "--kill-on-bad-exit=0",
            "--no-kill",
            "--wait=0",
            "--export=ALL",
            "--input=all",
            "--quiet",
            "--chdir=/",
            "--job-name=jrun");

    private static final long DEFAULT_KILL_WAIT_SECONDS = 30;

    /** Hosts that one srun can serve. {@code onlyHost} is empty unless that host needs its own. */
    private record Alike(int group, int gpuCount, String onlyHost) {}

    @Override
    public String name() {
        return "Slurm";
    }

    /** A login that pam_slurm_adopt has put in a job has its id, and no hosts. */
    @Override
    public @Nullable String sign(Map<String, String> environment) {
        boolean hasHosts = environment.containsKey(SlurmHosts.LIST) || environment.containsKey("SLURM_HET_SIZE");
        return hasHosts && environment.containsKey(JOB_ID) ? JOB_ID : null;
    }

    @Override
    public Allocation allocation(Map<String, String> environment, Files files, int maxHosts)
            throws InvalidHostsException {
        var entries = new ArrayList<HostSlots>();
        new SlurmHosts(environment, maxHosts).groups().forEach(entries::addAll);
        return new Allocation(SlurmHosts.LIST, entries, List.of(), environment.getOrDefault("SLURMD_NODENAME", ""));
    }

    @Override
    public List<String> starters(Map<String, String> environment, Files files) {
        return List.of("srun");
    }

    @Override
    public List<Start> starts(
            String srun, List<String> hosts, Function<String, List<String>> agentOf, Map<String, String> environment)
            throws IOException {
        var slurmHosts = new SlurmHosts(environment, Integer.MAX_VALUE);
        var batches = new LinkedHashMap<Alike, List<String>>();
        try {
            Map<String, Integer> groupOfHost = groupOfEachHost(slurmHosts.groups());
            Map<String, Integer> gpus = gpusToAskFor(srun, environment);
            int fewest = gpus.values().stream().min(Integer::compare).orElse(0);
            for (String host : hosts) {
                int gpuCount = gpus.getOrDefault(host, 0);
                // Slurm 22.05 refuses a --gres above the job's poorest host's, and shares out --gpus unevenly.
                var kind = new Alike(groupOfHost.getOrDefault(host, 0), gpuCount, gpuCount > fewest ? host : "");
                batches.computeIfAbsent(kind, _ -> new ArrayList<>()).add(host);
            }
        } catch (InvalidHostsException e) {
            throw new IOException(e.problem(), e);
        }
        var starts = new ArrayList<Start>();
        batches.forEach((kind, batch) -> {
            var command = new ArrayList<>(List.of(srun, "--nodes=" + batch.size(), "--ntasks=" + batch.size()));
            command.add("--nodelist=" + HostRanges.shorten(batch));
            command.addAll(OPTIONS);
            if (slurmHosts.isHeterogeneous()) {
                command.add("--het-group=" + kind.group());
            }
            if (kind.gpuCount() > 0) {
                command.add((kind.onlyHost().isEmpty() ? "--gres=gpu:" : "--gpus=") + kind.gpuCount());
            }
            // Identify an agent by SLURMD_NODENAME: SLURM_NODEID follows Slurm's order, and HOSTNAME is the batch
            // host's everywhere.
            command.addAll(agentOf.apply("SLURMD_NODENAME"));
            starts.add(new Start(command, batch));
        });
        return starts;
    }

    private static Map<String, Integer> groupOfEachHost(List<List<HostSlots>> groups) {
        var groupOfHost = new HashMap<String, Integer>();
        for (int group = 0; group < groups.size(); group++) {
            for (HostSlots entry : groups.get(group)) {
                groupOfHost.putIfAbsent(entry.host().name(), group);
            }
        }
        return groupOfHost;
    }

    /** The GPUs of each host, where a step that asked for none would get fewer than the job has there. */
    private static Map<String, Integer> gpusToAskFor(String srun, Map<String, String> environment)
            throws IOException, InvalidHostsException {
        if (asksForGpusByTask(environment)) {
            return SlurmControl.gpusOfEachHost(new SlurmControl(srun, environment).describeJob());
        }
        if (!environment.containsKey("SLURM_JOB_GPUS")) {
            return Map.of();
        }
        // Under Slurm 22.05 an exclusive job's script has all of its node's GPUs, and a step only those of --gres.
        try {
            String job = new SlurmControl(srun, environment).describeJob();
            return SlurmControl.hasWholeNodesAndOnlyGpus(job) ? SlurmControl.gpusOfEachHost(job) : Map.of();
        } catch (IOException unanswered) {
            // The step still gets all that the job asked for.
            return Map.of();
        }
    }

    private static boolean asksForGpusByTask(Map<String, String> environment) {
        return environment.keySet().stream().anyMatch(name -> GPU_REQUESTS.contains(name.split("_HET_GROUP_", 2)[0]));
    }

    @Override
    public Function<String, Integer> positionOf(List<String> hosts) {
        var positions = new HashMap<String, Integer>();
        hosts.forEach(host -> positions.put(host, positions.size()));
        return name -> positions.getOrDefault(name, -1);
    }

    @Override
    public boolean passesInput(String starter, Map<String, String> environment) {
        return true;
    }

    /** The prefixed variables carry the options of sbatch or salloc to Slurm's plug-ins. */
    @Override
    public boolean starterReads(String variable) {
        return SRUN_NEEDS.contains(variable) || variable.startsWith("_SLURM_SPANK_") || variable.startsWith("SPANK_");
    }

    @Override
    public boolean withholds(String variable) {
        return Scheduler.super.withholds(variable)
                || variable.equals("TMPDIR")
                || variable.equals("TMP")
                || variable.startsWith("SLURM_");
    }

    /**
     * Two of srun's options, as variables: a release that lacks an option ignores its variable. 20.11 has the first,
     * and 23.11 both. Slurm kills the whole of an external launcher's step when one node fails, despite --no-kill. */
    @Override
    public Map<String, String> addedVariables(boolean outlivesHosts) {
        return outlivesHosts
                ? Map.of("SLURM_OVERLAP", "1")
                : Map.of("SLURM_OVERLAP", "1", "SLURM_EXTERNAL_LAUNCHER", "1");
    }

    @Override
    public boolean startsOwnHost() {
        return true;
    }

    @Override
    public boolean reportsDeath(String line) {
        return line.matches("srun: error: .*: tasks? [0-9][-0-9,]*: .*");
    }

    /** srun prints this line despite --quiet. */
    @Override
    public boolean isRoutine(String line) {
        return line.endsWith("cluster configuration lacks support for cpu binding");
    }

    /** slurmstepd writes this line before it signals any process. */
    @Override
    public @Nullable String cancellationIn(String line) {
        Matcher notice = Pattern.compile("\\*{3} STEP (\\S+) ON \\S+ CANCELLED AT \\S+( DUE TO [A-Z ]*[A-Z]|)")
                .matcher(line);
        return notice.find()
                ? "Slurm's step " + notice.group(1) + ", which held the ranks, was cancelled"
                        + notice.group(2).toLowerCase(Locale.ROOT)
                : null;
    }

    @Override
    public boolean isSuspended(String srun, Map<String, String> environment) {
        return new SlurmControl(srun, environment).state().equals("SUSPENDED");
    }

    @Override
    public @Nullable Cancellation ending(
            String srun, Map<String, String> environment, long ranSeconds, boolean sessionIsOver) {
        var control = new SlurmControl(srun, environment);
        String job = "job " + environment.get(JOB_ID);
        String state = control.state();
        String problem =
                switch (state) {
                    case "CANCELLED" -> "Slurm's " + job + " was cancelled";
                    case "TIMEOUT", "DEADLINE" -> "Slurm's " + job + " reached its time limit";
                    case "PREEMPTED" -> "Slurm's " + job + " was preempted";
                    case "NODE_FAIL" -> "Slurm's " + job + " lost a node";
                    case "PENDING" -> "Slurm's " + job + " was requeued";
                    default -> "";
                };
        String hint = state.equals("TIMEOUT")
                ? "Ask for more with --time, or for a warning before it with jrun's --warn-before."
                : "";
        return problem.isEmpty()
                ? null
                : new Cancellation(problem, hint, 1000 * control.killWaitSeconds(DEFAULT_KILL_WAIT_SECONDS), true);
    }

    @Override
    public long limitSeconds(String srun, Map<String, String> environment, long ranSeconds) {
        long leftSeconds = new SlurmControl(srun, environment).secondsLeft();
        return leftSeconds <= 0 ? leftSeconds : ranSeconds + leftSeconds;
    }
}
