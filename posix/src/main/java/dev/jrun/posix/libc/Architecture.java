package dev.jrun.posix.libc;

/** All that differs between x86-64 and aarch64. */
final class Architecture {
    static final boolean X86 = "amd64".equals(System.getProperty("os.arch"));

    static final int EPOLL_EVENT_SIZE = X86 ? 12 : 16;
    static final int EPOLL_DATA_OFFSET = X86 ? 4 : 8;
    static final int SYS_GETTID = X86 ? 186 : 178;
    static final int SYS_TGKILL = X86 ? 234 : 131;
    static final int SYS_GETDENTS64 = X86 ? 217 : 61;
    static final int SYS_IOPRIO_GET = X86 ? 252 : 31;
    static final int SYS_MEMFD_CREATE = X86 ? 319 : 279;
    static final int SYS_FSTAT = X86 ? 5 : 80;
    static final int SYS_PERF_EVENT_OPEN = X86 ? 298 : 241;

    /** rcx and rip, or lr and pc. */
    static final long SAMPLED_REGISTERS = X86 ? 1L << 2 | 1L << 8 : 1L << 30 | 1L << 32;

    static final int STAT_MODE_OFFSET = X86 ? 24 : 16;

    private Architecture() {}
}
