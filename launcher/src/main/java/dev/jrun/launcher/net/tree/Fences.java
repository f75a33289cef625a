package dev.jrun.launcher.net.tree;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.Message.Fence;
import dev.jrun.launcher.net.protocol.Message.FenceResult;
import dev.jrun.pmi.StartupListener;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The fences that are open below one node. A fence is an allgather: up the tree, then down. Owned by the loop's thread.
 *
 * <ol>
 *   <li>A host sends one {@link Fence} with its ranks' bytes. The parts that have the same id belong together.
 *   <li>In a fence of all hosts, a node waits for a part from each child, and sends them up as one. A child whose ranks
 *       are gone in a job that outlives them says {@link Message.LeftFences}, or is lost. No fence waits for it again.
 *   <li>In a fence of some hosts, an inner node can't know which children take part, so it sends each part up at once.
 *       The root counts hosts until it has them all.
 *   <li>The coordinator turns the root's joined part into a {@link FenceResult}. Each node passes the result to the
 *       children that gave a part, and forgets the fence.
 * </ol>
 *
 * <p>The first node whose parts add up to more than {@link #MAX_BYTES} fails the job.
 */
final class Fences {
    /** A host holds a fence in up to four copies. A ring's member, and a jrun under a limit on memory, have a smaller heap. */
    private static final long MAX_BYTES =
            Math.min(Fence.MAX_BYTES, Runtime.getRuntime().maxMemory() / 5);

    private final boolean root;
    private final Set<Child> children;
    private final Consumer<Message.Up> up;
    private final Map<String, OpenFence> open = new LinkedHashMap<>();
    private final Set<Child> departed = new HashSet<>();

    private static final class OpenFence {
        final int hostCount;
        final Set<Child> waiting = new LinkedHashSet<>();
        final List<byte[]> parts = new ArrayList<>();
        long byteCount;
        /** The number of hosts whose bytes haven't been passed up yet. */
        int arrived;

        OpenFence(int hostCount) {
            this.hostCount = hostCount;
        }

        Fence take(String id) {
            var joined = ByteBuffer.allocate((int) byteCount);
            for (byte[] part : parts) {
                joined.put(part);
            }
            var fence = new Fence(id, hostCount, arrived, joined.array());
            parts.clear();
            byteCount = 0;
            arrived = 0;
            return fence;
        }
    }

    /** Made when the first world starts, so {@code children} leaves out the hosts that spawns add. */
    Fences(boolean root, Collection<Child> children, Consumer<Message.Up> up) {
        this.root = root;
        this.children = Set.copyOf(children);
        this.up = up;
    }

    void add(Child child, Fence part) {
        OpenFence fence = open.computeIfAbsent(part.id(), _ -> new OpenFence(part.hostCount()));
        if (fence.byteCount > MAX_BYTES) {
            return;
        }
        fence.byteCount += part.bytes().length;
        if (fence.byteCount > MAX_BYTES) {
            fence.parts.clear();
            fence.arrived = 0;
            up.accept(new Message.Failed(child.hosts.getFirst(), tooLarge()));
            return;
        }
        fence.waiting.add(child);
        fence.parts.add(part.bytes());
        fence.arrived += part.arrived();
        passUpIfComplete(part.id(), fence);
    }

    private static Failure tooLarge() {
        return Failure.ofJrun(
                "the ranks gave more than " + (MAX_BYTES >> 20) + " MiB to one fence, for every host to hold",
                "Start fewer ranks, or have Open MPI fetch addresses as it needs them:"
                        + " --mca pmix_base_async_modex 1 --mca pmix_base_collect_data 0.");
    }

    void leave(Child child) {
        if (!children.contains(child) || !departed.add(child)) {
            return;
        }
        new LinkedHashMap<>(open).forEach(this::passUpIfComplete);
        if (departed.size() == children.size()) {
            up.accept(new Message.LeftFences());
        }
    }

    private void passUpIfComplete(String id, OpenFence fence) {
        if (fence.arrived > 0 && isComplete(fence)) {
            up.accept(fence.take(id));
        }
    }

    private boolean isComplete(OpenFence fence) {
        if (fence.hostCount != StartupListener.EVERY_HOST) {
            return !root || fence.arrived == fence.hostCount;
        }
        int accountedFor = fence.waiting.size();
        for (Child child : departed) {
            accountedFor += fence.waiting.contains(child) ? 0 : 1;
        }
        return accountedFor == children.size();
    }

    void release(FenceResult result) {
        OpenFence fence = open.remove(result.fenceId());
        if (fence != null) {
            for (Child child : fence.waiting) {
                if (!departed.contains(child)) {
                    child.link().send(result);
                }
            }
        }
    }
}
