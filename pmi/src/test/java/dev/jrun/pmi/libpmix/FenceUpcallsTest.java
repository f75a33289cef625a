package dev.jrun.pmi.libpmix;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.jrun.pmi.RecordingListener;
import dev.jrun.pmi.World;
import dev.jrun.posix.libc.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FenceUpcallsTest {
    /** So large that glibc always maps it apart, and that nothing else in this JVM can be taken for it. */
    private static final int DATA_BYTES = 64 << 20;

    @Test
    @SuppressWarnings("NullAway") // Nothing here calls libpmix.
    void fenceFreesTheDataThatLibpmixHandsOver() throws Throwable {
        var world = new World("job", List.of("a"), new int[] {0}, List.of(1), 1, 0, false, "", Map.of());
        var listener = new RecordingListener();
        var described = new PmixWorld(world, "", 0, -1, false, List.of(), List.of());
        var worlds = new Namespaces(described, listener);
        worlds.add(described, listener);
        var collectives = new FenceUpcalls(worlds, new Threads(null, _ -> {}, _ -> {}), null);
        try (var arena = Arena.ofConfined()) {
            long all = new Proc("job", PmixAbi.RANK_WILDCARD).write(arena);
            long data = Memory.allocateCopy(new byte[DATA_BYTES]);
            long before = bytesMappedByMalloc(arena);

            int status = collectives.fence(new long[] {all, 1, 0, 0, data, DATA_BYTES, 0, 0});

            assertThat(status).isEqualTo(PmixAbi.SUCCESS);
            assertThat(before - bytesMappedByMalloc(arena)).isGreaterThan(DATA_BYTES / 2);
        }
    }

    /** {@code hblkhd}, the fifth of mallinfo2's ten counts. */
    @SuppressWarnings("restricted")
    private static long bytesMappedByMalloc(SegmentAllocator allocator) throws Throwable {
        Linker linker = Linker.nativeLinker();
        var function = linker.defaultLookup().find("mallinfo2");
        assumeTrue(function.isPresent(), "needs glibc 2.33");
        var result = FunctionDescriptor.of(MemoryLayout.structLayout(MemoryLayout.sequenceLayout(10, JAVA_LONG)));
        var counts =
                (MemorySegment) linker.downcallHandle(function.get(), result).invokeExact(allocator);
        return counts.getAtIndex(JAVA_LONG, 4);
    }
}
