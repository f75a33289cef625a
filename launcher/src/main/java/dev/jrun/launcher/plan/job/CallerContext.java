package dev.jrun.launcher.plan.job;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.scheduler.HostSlots;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a command line's meaning depends on, besides its arguments.
 *
 * @param directory the current directory as an absolute path, or empty if it no longer exists
 * @param offered the hosts that a ledger offers a job which names none, or empty
 */
public record CallerContext(
        Map<String, String> environment,
        String directory,
        String hostName,
        int cpuCount,
        FileSource files,
        RingAvailability ring,
        List<HostSlots> offered) {
    public CallerContext(
            Map<String, String> environment,
            String directory,
            String hostName,
            int cpuCount,
            FileSource files,
            RingAvailability ring) {
        this(environment, directory, hostName, cpuCount, files, ring, List.of());
    }

    public CallerContext offering(List<HostSlots> hosts) {
        return new CallerContext(environment, directory, hostName, cpuCount, files, ring, hosts);
    }

    /** For a command that no ring could serve. */
    public CallerContext(
            Map<String, String> environment, String directory, String hostName, int cpuCount, FileSource files) {
        this(environment, directory, hostName, cpuCount, files, RingAvailability.NONE);
    }

    public CallerContext withRing(RingAvailability availability) {
        return new CallerContext(environment, directory, hostName, cpuCount, files, availability);
    }

    /** This context, in which a file that is read again gives what it gave at first. A pipe can be read only once. */
    public CallerContext readingOnce() {
        return new CallerContext(environment, directory, hostName, cpuCount, new RememberedFiles(files), ring, offered);
    }

    private static final class RememberedFiles implements FileSource {
        private final FileSource files;
        private final Map<String, byte[]> contents = new HashMap<>();

        RememberedFiles(FileSource files) {
            this.files = files;
        }

        @Override
        public byte[] read(String absolutePath, int maxBytes) throws IOException {
            String key = maxBytes + absolutePath;
            byte[] content = contents.get(key);
            if (content == null) {
                content = files.read(absolutePath, maxBytes);
                contents.put(key, content);
            }
            return content;
        }
    }

    /** Reads the files that options name. */
    public interface FileSource {
        /** Returns at most {@code maxBytes}. An exception's message is the system's reason. */
        byte[] read(String absolutePath, int maxBytes) throws IOException;
    }

    /** Leaves {@code ..} in place: behind a symbolic link, only the file system knows where it leads. */
    public String absolute(String path) {
        if (path.startsWith("/")) {
            return path;
        }
        if (directory.isEmpty()) {
            throw new LaunchException(
                    "the current directory no longer exists",
                    "Change to one that does, or give -wdir and other paths from the root.");
        }
        var absolute = new StringBuilder(directory.equals("/") ? "" : directory);
        for (String part : path.split("/", -1)) {
            if (!part.isEmpty() && !part.equals(".")) {
                absolute.append('/').append(part);
            }
        }
        return absolute.isEmpty() ? "/" : absolute.toString();
    }
}
