package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.base.process.HostNotes;
import dev.jrun.posix.libc.Errno;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a job is called besides its id. That is kept as {@link HostNotes}, so that a job which is stopped still has its name.
 *
 * @param alias from -a
 */
public record JobNames(
        String id, @Nullable String alias, @Nullable String slurmJob) {
    private static final String SUBJECT = "names";

    /** Holds until the notes are closed. */
    HostNotes publish() throws Errno {
        var notes = new HostNotes(SUBJECT);
        notes.publish(id + "\0" + Objects.toString(alias, "") + "\0" + Objects.toString(slurmJob, ""));
        return notes;
    }

    /** Of the jobs with these ids, on this host. */
    static List<JobNames> of(List<String> ids) {
        var byId = new HashMap<String, JobNames>();
        for (String note : new HostNotes(SUBJECT).others()) {
            String[] parts = note.split("\0", 3);
            byId.put(
                    parts[0],
                    new JobNames(parts[0], parts[1].isEmpty() ? null : parts[1], parts[2].isEmpty() ? null : parts[2]));
        }
        return ids.stream()
                .map(id -> byId.getOrDefault(id, new JobNames(id, null, null)))
                .toList();
    }
}
