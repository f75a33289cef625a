package dev.jrun.launcher.tree;

import dev.jrun.launcher.link.Message.Fence;
import dev.jrun.launcher.link.Message.Release;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fences that are open below one branch. It joins what the children give, and remembers who awaits the result. */
final class Fences {
    private final Map<String, Gathering> open = new HashMap<>();

    private static final class Gathering {
        final Set<Child> waiting = new LinkedHashSet<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int arrived;
    }

    /** Returns all that was gathered, once it comes from at least {@code hostsNeeded} hosts. */
    @Nullable
    Fence add(Child child, Fence part, int hostsNeeded) {
        Gathering gathering = open.computeIfAbsent(part.id(), _ -> new Gathering());
        gathering.waiting.add(child);
        gathering.bytes.writeBytes(part.bytes());
        gathering.arrived += part.arrived();
        if (gathering.arrived < hostsNeeded) {
            return null;
        }
        var joined = new Fence(part.id(), part.hostCount(), gathering.arrived, gathering.bytes.toByteArray());
        gathering.bytes = new ByteArrayOutputStream();
        gathering.arrived = 0;
        return joined;
    }

    void release(Release release) {
        Gathering gathering = open.remove(release.fenceId());
        if (gathering != null) {
            for (Child child : gathering.waiting) {
                child.link.send(release);
            }
        }
    }
}
