package dev.jrun.posix.libc;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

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

    // A sample is its header, the registers' ABI, two registers, and the stack between two sizes.
    private static final int ABI = 8;
    private static final int OTHER_REGISTER = 16;
    private static final int INSTRUCTION = 24;
    private static final int STACK_SIZE = 32;
    private static final int STACK = 40;

    private static final int READ_AND_WRITE = 3;
    private static final int SHARED = 1;

    private static final LibcFunction SYSCALL = new LibcFunction("syscall");
    private static final LibcFunction MMAP = new LibcFunction("mmap");
    private static final LibcFunction MUNMAP = new LibcFunction("munmap");

    private final long address;
    private final int headerBytes;
    private final ByteBuffer memory;

    /** One sample. It lasts only while it is being read. */
    public final class Sample {
        private long at;

        private Sample() {}

        /** Whether the thread was in a system call, or had just left it. x86's instruction leaves its return address in rcx. */
        public boolean atSystemCall() {
            return Architecture.X86 && wordAt(at + OTHER_REGISTER) == wordAt(at + INSTRUCTION);
        }

        /** The instruction's address, on aarch64 the link register, and then the top of the stack. */
        public long word(int index) {
            return wordAt(at
                    + (index == 0
                            ? INSTRUCTION
                            : index == 1 && !Architecture.X86
                                    ? OTHER_REGISTER
                                    : STACK + Long.BYTES * (index - (Architecture.X86 ? 1L : 2L))));
        }

        public int wordCount() {
            long size = wordAt(at + STACK_SIZE);
            return (Architecture.X86 ? 1 : 2)
                    + (int) (size == 0 ? 0 : Math.min(STACK_BYTES, wordAt(at + STACK + size))) / Long.BYTES;
        }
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
    public void read(Consumer<Sample> reader) {
        long head = memory.getLong(HEAD_OFFSET);
        VarHandle.acquireFence();
        var sample = new Sample();
        for (long at = memory.getLong(TAIL_OFFSET); at < head; ) {
            long header = wordAt(at);
            if ((int) header == RECORD_SAMPLE && wordAt(at + ABI) != 0) {
                sample.at = at;
                reader.accept(sample);
            }
            at += Math.max(Long.BYTES, header >>> 48);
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
