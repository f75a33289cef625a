package dev.jrun.posix.libc;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * Has the kernel note where one thread is, at even steps of its CPU time. The thread gets no signal and is never stopped, so
 * none of its system calls is interrupted. Owned by one thread.
 */
public final class CpuSamples implements AutoCloseable {
    /** No round number, so that it doesn't keep step with a program's own rhythm. */
    public static final long PERIOD_NANOS = 10_100_000;

    private static final int STACK_BYTES = 512;
    private static final int RING_BYTES = 64 << 10;

    // From linux/perf_event.h.
    private static final int ATTRIBUTES_BYTES = 96;
    private static final int TYPE_SOFTWARE = 1;
    private static final long SAMPLE_USER_REGISTERS_AND_STACK = 3L << 12;
    private static final long EXCLUDE_KERNEL = 1L << 5;
    private static final long EXCLUDE_HYPERVISOR = 1L << 6;
    private static final int CLOSE_ON_EXEC = 8;
    private static final int HEAD_OFFSET = 1024;
    private static final int TAIL_OFFSET = 1032;
    private static final int RECORD_SAMPLE = 9;

    private static final int READ_AND_WRITE = 3;
    private static final int SHARED = 1;

    private static final LibcFunction SYSCALL = new LibcFunction("syscall");
    private static final LibcFunction MMAP = new LibcFunction("mmap");
    private static final LibcFunction MUNMAP = new LibcFunction("munmap");

    private final long address;
    private final int headerBytes;
    private final ByteBuffer memory;

    /** Takes the samples. */
    public interface Reader {
        /**
         * One sample.
         *
         * @param words the instruction's address, and then the top of the stack
         * @param atSystemCall whether the thread was in one, or had just left it
         */
        void sample(long[] words, int count, boolean atSystemCall);
    }

    private CpuSamples(long address, int headerBytes) {
        this.address = address;
        this.headerBytes = headerBytes;
        memory = Memory.view(address, (long) headerBytes + RING_BYTES);
    }

    /** Most kernels let an ordinary user sample only the time outside the kernel. */
    public static CpuSamples open(int thread) throws Errno {
        int fd = openEvent(thread, EXCLUDE_HYPERVISOR);
        fd = fd < 0 ? openEvent(thread, EXCLUDE_HYPERVISOR | EXCLUDE_KERNEL) : fd;
        if (fd < 0) {
            throw new Errno(-fd);
        }
        int headerBytes = Processes.pageBytes();
        long address = MMAP.wide(0, (long) headerBytes + RING_BYTES, READ_AND_WRITE, SHARED, fd, 0);
        // The mapping keeps the event.
        Descriptors.close(fd);
        if (address == -1) {
            throw new Errno(Errno.ENOMEM);
        }
        return new CpuSamples(address, headerBytes);
    }

    private static int openEvent(int thread, long flags) {
        var scratch = NativeBuffer.fresh();
        long attributes = scratch.zeroed(ATTRIBUTES_BYTES);
        scratch.putInt(attributes, TYPE_SOFTWARE);
        scratch.putInt(attributes + 4, ATTRIBUTES_BYTES);
        scratch.putLong(attributes + 16, PERIOD_NANOS);
        scratch.putLong(attributes + 24, SAMPLE_USER_REGISTERS_AND_STACK);
        scratch.putLong(attributes + 40, flags);
        scratch.putLong(attributes + 80, Architecture.SAMPLED_REGISTERS);
        scratch.putInt(attributes + 88, STACK_BYTES);
        return SYSCALL.attempt(Architecture.SYS_PERF_EVENT_OPEN, attributes, thread, -1, -1, CLOSE_ON_EXEC);
    }

    /** Gives the samples since the last call. The kernel drops those beyond about a second's. */
    public void read(Reader reader) {
        long head = memory.getLong(HEAD_OFFSET);
        VarHandle.acquireFence();
        long[] words = new long[2 + STACK_BYTES / Long.BYTES];
        for (long at = memory.getLong(TAIL_OFFSET); at < head; at += Math.max(Long.BYTES, wordAt(at) >>> 48)) {
            // A sample is its header, the registers' ABI, two registers, and the stack between two sizes.
            if ((int) wordAt(at) == RECORD_SAMPLE && wordAt(at + 8) != 0) {
                long other = wordAt(at + 16);
                int count = 0;
                words[count++] = wordAt(at + 24);
                if (!Architecture.X86) {
                    words[count++] = other;
                }
                long size = wordAt(at + 32);
                long filled = size == 0 ? 0 : Math.min(STACK_BYTES, wordAt(at + 40 + size));
                for (int offset = 0; offset + Long.BYTES <= filled; offset += Long.BYTES) {
                    words[count++] = wordAt(at + 40 + offset);
                }
                // x86's syscall instruction leaves its return address in rcx.
                reader.sample(words, count, Architecture.X86 && other == words[0]);
            }
        }
        VarHandle.fullFence();
        memory.putLong(TAIL_OFFSET, head);
    }

    private long wordAt(long position) {
        return memory.getLong(headerBytes + (int) (position % RING_BYTES));
    }

    @Override
    public void close() {
        MUNMAP.raw(address, (long) headerBytes + RING_BYTES);
    }
}
