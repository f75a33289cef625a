package dev.jrun.launcher.cli;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.scheduler.HostFile;
import dev.jrun.scheduler.HostList;
import dev.jrun.scheduler.HostSlots;
import dev.jrun.scheduler.InvalidHostsException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads the options that name hosts. Each reading is empty if its option was not given. */
final class HostOptions {
    private HostOptions() {}

    static List<HostSlots> list(GivenOptions options) {
        var hosts = new ArrayList<HostSlots>();
        for (Given list : options.all(Option.HOST_LIST)) {
            try {
                hosts.addAll(HostList.parse(list.value()));
            } catch (InvalidHostsException e) {
                throw new LaunchException(list.spelling() + ": " + e.problem(), e.remedy());
            }
        }
        return hosts;
    }

    static List<HostSlots> file(GivenOptions options, Caller caller, Set<String> warnings) {
        Given file = options.last(Option.HOST_FILE);
        if (file == null) {
            return List.of();
        }
        String path = file.absolutePath(caller);
        for (Given other : options.all(Option.HOST_FILE)) {
            if (!other.absolutePath(caller).equals(path)) {
                throw new LaunchException(
                        "a job has one host file, but both " + other.value() + " and " + file.value() + " were given",
                        "Join the files, and choose each program's hosts with -host.");
            }
        }
        try {
            // One byte past the limit shows that a file is too long.
            HostFile hosts = HostFile.parse(file.value(), caller.files().read(path, HostFile.MAX_BYTES + 1));
            warnings.addAll(hosts.warnings());
            return hosts.mentions();
        } catch (IOException e) {
            throw new LaunchException(
                    "cannot read the host file " + path + ": " + e.getMessage(),
                    "Check the path, or name the hosts with -host a,b.");
        } catch (InvalidHostsException e) {
            throw new LaunchException(e.problem(), e.remedy());
        }
    }
}
