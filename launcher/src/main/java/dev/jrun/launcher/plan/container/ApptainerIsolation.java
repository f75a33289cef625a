package dev.jrun.launcher.plan.container;

import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Apptainer would keep from the ranks of a program, and the variables that make up for it. Under --cleanenv each rank
 * would be a job of its own, and under --contain it would share no memory with the others.
 *
 * @param cleansEnvironment whether only variables with Apptainer's prefix get in
 * @param hidesSharedMemory whether each container would get a /dev/shm of its own
 * @param hidesProcesses whether each has process ids or a user namespace of its own
 * @param repeatsProcessIds whether ranks on one host can have the same process id
 * @param evaluates whether Apptainer's shell expands the values of the prefixed variables
 * @param prefixes how the runtime's variables begin
 */
public record ApptainerIsolation(
        boolean cleansEnvironment,
        boolean hidesSharedMemory,
        boolean hidesProcesses,
        boolean repeatsProcessIds,
        boolean evaluates,
        List<String> prefixes) {
    private static final String APPTAINER = "APPTAINER";
    private static final String SINGULARITY = "SINGULARITY";

    /** The image's own, or read-only in Apptainer's shell. */
    private static final Set<String> NOT_PASSED =
            Set.of("PATH", "LD_LIBRARY_PATH", "HOME", "PWD", "UID", "EUID", "GID", "IFS", "OPTIND");

    /** The ranks need some value of these. Where jrun has left the user's, that one is passed. */
    private static final Set<String> NEEDED = Set.of(
            "OMPI_MCA_btl_vader_single_copy_mechanism",
            "OMPI_MCA_smsc",
            "MPIR_CVAR_CH4_CMA_ENABLE",
            "UCX_POSIX_USE_PROC_LINK",
            "UCX_MODULES",
            "OMPI_MCA_btl",
            "OMPI_MCA_osc",
            "UCX_TLS",
            "MPIR_CVAR_PMI_VERSION");

    /** Null unless Apptainer is on the command line, or in the script that it starts. */
    public static @Nullable ApptainerIsolation of(
            List<String> command, String wholeScript, Map<String, String> environment) {
        String script = wholeScript;
        if (script.contains("apptainer") || script.contains("singularity")) {
            script = script.replaceAll("(?m)(^|\\s)#(?!!).*", "");
        }
        String text = String.join(" ", command) + "\n" + script;
        if (!text.contains("apptainer") && !text.contains("singularity")) {
            return null;
        }
        List<String> words = List.of(text.split("[\\s\\\\\"'();=]+", -1));
        ApptainerCommand direct = ApptainerCommand.in(command);
        ApptainerCommand call = direct == null ? ApptainerCommand.in(words) : direct;
        // An image may be run as a program, and a script may call it through a variable. But singularities are physics
        // too.
        if (call == null
                && !Pattern.compile("run-singularity|[/=](apptainer|singularity)\\b[\"']?\\s")
                        .matcher(script)
                        .find()) {
            return null;
        }
        var flags = new HashSet<>(call == null ? Set.of() : call.flags());
        if (direct == null) {
            // A script may collect its options in a variable.
            words.stream().filter(word -> word.startsWith("--")).forEach(flags::add);
        }
        Predicate<String> has = name -> flags.contains("--" + name) || isOn(name, environment);
        // An option that a script only mentions must not let a value be expanded.
        boolean plain = Stream.of("no-eval", "compat").anyMatch(direct == null ? name -> isOn(name, environment) : has);
        return of(
                has,
                isPrivileged(call, environment),
                replacesSharedMemory(text, environment),
                !plain,
                text.contains("singularity") ? List.of(APPTAINER, SINGULARITY) : List.of(APPTAINER));
    }

    private static ApptainerIsolation of(
            Predicate<String> has, boolean privileged, boolean ownMount, boolean evaluates, List<String> prefixes) {
        boolean all = has.test("containall") || has.test("compat");
        boolean ownIds = (all || has.test("pid")) && !has.test("no-pid");
        boolean ownUsers = has.test("userns") || has.test("fakeroot") || !privileged;
        boolean apart = !has.test("sharens");
        return new ApptainerIsolation(
                all || has.test("cleanenv"),
                (all || has.test("contain")) && !ownMount,
                apart && (ownIds || ownUsers),
                apart && ownIds,
                evaluates,
                prefixes);
    }

    private static boolean isOn(String option, Map<String, String> environment) {
        String value = setting(option.toUpperCase(Locale.ROOT).replace('-', '_'), environment);
        return List.of("1", "t", "true").contains(value.toLowerCase(Locale.ROOT));
    }

    /** Whether the user mounts another directory there. Under --contain, Apptainer ignores a bind of /dev/shm itself. */
    private static boolean replacesSharedMemory(String text, Map<String, String> environment) {
        return Stream.of(
                        text,
                        setting("BIND", environment),
                        setting("BINDPATH", environment),
                        setting("MOUNT", environment))
                .anyMatch(Pattern.compile("(?<!/dev/shm)(:|dst=|destination=)/dev/shm")
                        .asPredicate());
    }

    /** Without root or a setuid starter, Apptainer needs a user namespace. */
    private static boolean isPrivileged(@Nullable ApptainerCommand call, Map<String, String> environment) {
        String name = call == null ? "apptainer" : call.runtime().getFirst();
        String found = name.startsWith("/") ? name : PathSearch.find(name, environment);
        String path = found == null ? "" : FileSystem.resolve(found);
        String bin = path.substring(0, path.lastIndexOf('/') + 1);
        return Processes.uid() == 0
                || Stream.of("libexec/apptainer", "libexec/singularity", "lib/x86_64-linux-gnu/singularity")
                        .anyMatch(directory -> FileSystem.exists(bin + "../" + directory + "/bin/starter-suid"));
    }

    private static String setting(String name, Map<String, String> environment) {
        return environment.getOrDefault(APPTAINER + "_" + name, environment.getOrDefault(SINGULARITY + "_" + name, ""));
    }

    /**
     * Adds to what all of the program's ranks get.
     *
     * @param jobsSharedMemory the directory that becomes the containers' /dev/shm, or empty if the host has none
     */
    public void addShared(Map<String, String> environment, String jobsSharedMemory) {
        if (hidesSharedMemory && !jobsSharedMemory.isEmpty()) {
            // Apptainer takes a source whose path begins with /dev for a device, and mounts it only at that path.
            String mounts = (setting("MOUNT", environment) + "\ntype=bind,src=/proc/self/root" + jobsSharedMemory
                            + ",dst=/dev/shm")
                    .strip();
            prefixes.forEach(prefix -> environment.put(prefix + "_MOUNT", mounts));
        }
        if (hidesProcesses) {
            // These libraries reach a peer's memory by its process id, which would be refused or mean another process.
            environment.putIfAbsent("OMPI_MCA_btl_vader_single_copy_mechanism", "none");
            environment.putIfAbsent("OMPI_MCA_smsc", "^cma");
            environment.putIfAbsent("MPIR_CVAR_CH4_CMA_ENABLE", "0");
            environment.putIfAbsent("UCX_POSIX_USE_PROC_LINK", "n");
            environment.putIfAbsent("UCX_MODULES", "^cma");
        }
        if (repeatsProcessIds) {
            // Open MPI takes a segment that a process with its id has made for its own, and then writes to a wrong
            // address.
            exclude(environment, "OMPI_MCA_btl", List.of("vader", "sm", "smcuda"));
            exclude(environment, "OMPI_MCA_osc", List.of("sm", "rdma"));
            // UCX tells by the id whether a peer in shared memory lives.
            exclude(environment, "UCX_TLS", List.of("sm"));
        }
    }

    /** Takes components out of a list of Open MPI's or UCX's, which names either those to use or, after ^, those to leave out. */
    private static void exclude(Map<String, String> environment, String name, List<String> components) {
        String list = environment.getOrDefault(name, "");
        var listed = new LinkedHashSet<>(List.of(list.replaceFirst("^\\^", "").split(",", -1)));
        listed.remove("");
        boolean excludes = listed.isEmpty() || list.startsWith("^");
        if (excludes) {
            listed.addAll(components);
        } else {
            listed.removeAll(components);
            listed.removeAll(Set.of("shm", "mm", "posix", "sysv"));
            if (listed.equals(Set.of("self"))) {
                listed.add("tcp");
            }
        }
        environment.put(name, (excludes ? "^" : "") + String.join(",", listed));
    }

    /** Adds prefixed copies to a rank's NAME=value entries, of the variables that are {@code wanted} and have none yet. */
    public void addCopies(List<String> entries, Predicate<String> wanted) {
        if (!cleansEnvironment) {
            return;
        }
        Map<String, String> environment = RawCommandLine.parseEnvironment(String.join("\0", entries) + "\0");
        environment.forEach((name, value) -> {
            boolean passable = name.matches("(?!APPTAINER|SINGULARITY)[A-Za-z_]\\w*") && !NOT_PASSED.contains(name);
            if (passable
                    && (wanted.test(name) || NEEDED.contains(name))
                    && Stream.of(APPTAINER, SINGULARITY)
                            .noneMatch(prefix -> environment.containsKey(prefix + "ENV_" + name))) {
                String plain = evaluates ? value.replaceAll("[\\\\$`]", "\\\\$0") : value;
                prefixes.forEach(prefix -> entries.add(prefix + "ENV_" + name + "=" + plain));
            }
        });
    }
}
