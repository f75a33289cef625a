package dev.jrun.posix.libc;

import dev.jrun.posix.ByteText;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts processes and waits for them, and tells about this one. */
public final class Processes {
    private static final int SET_GROUP = 0x02;
    private static final int DEFAULT_SIGNALS = 0x04;
    private static final int SET_SIGNAL_MASK = 0x08;
    private static final int SET_SESSION = 0x80;
    private static final int SIGSET_SIZE = 128;
    private static final int SIGPIPE = 13;
    private static final int P_ALL = 0;
    private static final int WNOHANG = 1;
    private static final int WUNTRACED = 2;
    private static final int WEXITED = 4;
    private static final int WNOWAIT = 0x1000000;
    private static final int SIGINFO_SIZE = 128;
    private static final int RUSAGE_SIZE = 144;
    private static final int STOPPED = 0x7f;
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int CLONE_FS = 0x200;
    private static final int IOPRIO_WHO_PROCESS = 1;

    /** Filled by hand, as sigfillset leaves out glibc's own two signals and the child would then ignore them. */
    private static final byte[] EVERY_SIGNAL = ByteText.bytes("\377".repeat(SIGSET_SIZE));

    private static final LibcFunction SPAWN = new LibcFunction("posix_spawn");
    private static final LibcFunction GETPAGESIZE = new LibcFunction("getpagesize");
    private static final LibcFunction ACTIONS_INIT = new LibcFunction("posix_spawn_file_actions_init");
    private static final LibcFunction ACTIONS_DUP2 = new LibcFunction("posix_spawn_file_actions_adddup2");
    private static final LibcFunction ACTIONS_OPEN = new LibcFunction("posix_spawn_file_actions_addopen");
    private static final LibcFunction ACTIONS_DESTROY = new LibcFunction("posix_spawn_file_actions_destroy");
    private static final LibcFunction ATTRIBUTES_INIT = new LibcFunction("posix_spawnattr_init");
    private static final LibcFunction ATTRIBUTES_FLAGS = new LibcFunction("posix_spawnattr_setflags");
    private static final LibcFunction ATTRIBUTES_DEFAULTS = new LibcFunction("posix_spawnattr_setsigdefault");
    private static final LibcFunction ATTRIBUTES_MASK = new LibcFunction("posix_spawnattr_setsigmask");
    private static final LibcFunction UNSHARE = new LibcFunction("unshare");
    private static final LibcFunction GETSCHEDULER = new LibcFunction("sched_getscheduler");
    private static final LibcFunction WAIT4 = new LibcFunction("wait4");
    private static final LibcFunction WAITID = new LibcFunction("waitid");
    private static final LibcFunction PRCTL = new LibcFunction("prctl");
    private static final LibcFunction UMASK = new LibcFunction("umask");
    private static final LibcFunction GETPID = new LibcFunction("getpid");
    private static final LibcFunction GETSID = new LibcFunction("getsid");
    private static final LibcFunction GETEGID = new LibcFunction("getegid");
    private static final LibcFunction GETEUID = new LibcFunction("geteuid");
    private static final LibcFunction EXECVE = new LibcFunction("execve");
    private static final LibcFunction GETPRIORITY = new LibcFunction("getpriority");
    private static final LibcFunction SETPRIORITY = new LibcFunction("setpriority");
    private static final LibcFunction SYSCALL = new LibcFunction("syscall");
    private static final LibcFunction EXIT = new LibcFunction("_exit");

    /**
     * What to start. The child leads a process group of its own, with every signal at its default.
     *
     * @param environment entries of the form {@code NAME=value}
     * @param descriptors what becomes the child's 0, 1, 2 and so on
     * @param ownSession also cuts the child off from the terminal
     * @param terminal with a session of its own, the path of its stdin, to make that its controlling terminal; or empty
     * @param openFileLimit the child's soft limit
     * @param blocked the signals that the child starts with blocked
     */
    public record Command(
            String path,
            List<String> arguments,
            List<String> environment,
            List<Integer> descriptors,
            boolean ownSession,
            String terminal,
            long openFileLimit,
            List<Signal> blocked) {}

    /** How a child ended, or that it was only stopped. {@code signal} is 0 if it exited. What it used includes the children that it waited for. */
    public record Exit(
            int pid,
            int status,
            int signal,
            boolean dumpedCore,
            boolean onlyStopped,
            long userMicros,
            long systemMicros,
            long peakResidentKilobytes) {
        public Exit(int pid, int status, int signal, boolean dumpedCore, boolean onlyStopped) {
            this(pid, status, signal, dumpedCore, onlyStopped, 0, 0, 0);
        }
    }

    private Processes() {}

    public static int spawn(Command command) throws Errno {
        var scratch = NativeBuffer.fresh(command.path().length() + NativeBuffer.sizeOf(command.arguments()));
        long pid = scratch.reserve(4);
        long path = scratch.text(command.path());
        long arguments = scratch.texts(command.arguments());
        long environment = CStringArray.of(command.environment());
        long attributes = attributes(scratch, command.ownSession(), command.blocked());
        long actions;
        // posix_spawn can't set a limit, and it refuses actions on descriptors above the current one.
        int error;
        SpawnLock.SHARED.lock();
        try {
            synchronized (Rlimit.LOWERING) {
                actions = actions(scratch, command.descriptors());
                if (!command.terminal().isEmpty()) {
                    // A session's leader takes the first terminal that it opens.
                    ACTIONS_OPEN.raw(actions, Descriptors.STDIN, scratch.text(command.terminal()), FileSystem.O_RDWR);
                }
                long ownLimit = Rlimit.OPEN_FILES.setSoft(command.openFileLimit(), scratch);
                error = SPAWN.raw(pid, path, actions, attributes, arguments, environment);
                Rlimit.OPEN_FILES.setSoft(ownLimit, scratch);
            }
        } finally {
            SpawnLock.SHARED.unlock();
        }
        ACTIONS_DESTROY.raw(actions);
        if (error != 0) {
            throw new Errno(error);
        }
        return scratch.intAt(pid);
    }

    private static long attributes(NativeBuffer scratch, boolean ownSession, List<Signal> blocked) {
        long attributes = scratch.reserve(512);
        ATTRIBUTES_INIT.raw(attributes);

        ATTRIBUTES_DEFAULTS.raw(attributes, scratch.copy(EVERY_SIGNAL, 0, SIGSET_SIZE));
        if (!blocked.isEmpty()) {
            var mask = new BitSet();
            blocked.forEach(signal -> mask.set(signal.number() - 1));
            ATTRIBUTES_MASK.raw(
                    attributes, scratch.copy(Arrays.copyOf(mask.toByteArray(), SIGSET_SIZE), 0, SIGSET_SIZE));
        }
        int flags = DEFAULT_SIGNALS | SET_SIGNAL_MASK;
        // glibc can start a session from 2.26 on. Before that, a group has to do.
        if (!ownSession || ATTRIBUTES_FLAGS.raw(attributes, flags | SET_SESSION) != 0) {
            ATTRIBUTES_FLAGS.raw(attributes, flags | SET_GROUP);
        }
        return attributes;
    }

    private static long actions(NativeBuffer scratch, List<Integer> descriptors) {
        long actions = scratch.reserve(128);
        ACTIONS_INIT.raw(actions);
        for (int target = 0; target < descriptors.size(); target++) {
            ACTIONS_DUP2.raw(actions, descriptors.get(target), target);
        }
        return actions;
    }

    public static boolean hasChildren() {
        long info = NativeBuffer.fresh().zeroed(SIGINFO_SIZE);
        return WAITID.attempt(P_ALL, 0, info, WEXITED | WNOHANG | WNOWAIT) == 0;
    }

    /** Waits until any child ends or is stopped. Null if there is no child. */
    public static @Nullable Exit awaitChild() {
        var scratch = NativeBuffer.fresh();
        long result = scratch.reserve(4);
        long usage = scratch.zeroed(RUSAGE_SIZE);
        int pid = WAIT4.attempt(-1, result, WUNTRACED, usage);
        if (pid < 0) {
            return null;
        }
        int bits = scratch.intAt(result);
        return (bits & 0xff) == STOPPED
                ? new Exit(pid, 0, bits >> 8 & 0xff, false, true)
                : new Exit(
                        pid,
                        bits >> 8 & 0xff,
                        bits & 0x7f,
                        (bits & 0x80) != 0,
                        false,
                        microsAt(scratch, usage),
                        microsAt(scratch, usage + 16),
                        scratch.longAt(usage + 32));
    }

    private static long microsAt(NativeBuffer scratch, long timeval) {
        return scratch.longAt(timeval) * 1_000_000 + scratch.longAt(timeval + 8);
    }

    /** Makes this process, not init, the parent of every descendant whose own parent has ended. */
    public static void adoptOrphans() {
        PRCTL.raw(PR_SET_CHILD_SUBREAPER, 1);
    }

    /** Returns the umask as it was. */
    public static int setUmask(int umask) {
        return UMASK.raw(umask);
    }

    /** Gives this thread, and those that it starts, a umask apart from the process's. Docker's seccomp filter forbids it. */
    public static void setUmaskOfThisThread(int umask) throws Errno {
        UNSHARE.checked(CLONE_FS);
        UMASK.raw(umask);
    }

    public static String hostName() {
        return FileSystem.readOrEmpty("/proc/sys/kernel/hostname").strip();
    }

    public static int pid() {
        return GETPID.raw();
    }

    /** The session of a process, or for 0 of this one. -1 if it is gone. */
    public static int sessionOf(int pid) {
        return GETSID.raw(pid);
    }

    public static int pageBytes() {
        return GETPAGESIZE.raw();
    }

    public static long uid() {
        return Integer.toUnsignedLong(GETEUID.raw());
    }

    public static long gid() {
        return Integer.toUnsignedLong(GETEGID.raw());
    }

    public static int threadId() {
        return SYSCALL.raw(Architecture.SYS_GETTID);
    }

    /** Has a thread of this process make again the call that it waits in. The JVM catches PIPE and does nothing. */
    public static void interruptThread(int threadId) {
        SYSCALL.raw(Architecture.SYS_TGKILL, pid(), threadId, SIGPIPE);
    }

    /** The nice value of a process, or for 0 of this thread. */
    public static int niceOf(int pid) {
        return GETPRIORITY.raw(0, pid);
    }

    /** The scheduling policy of a process, or for 0 of this thread. */
    public static int policyOf(int pid) {
        return GETSCHEDULER.raw(pid);
    }

    /** The I/O class and priority of a process, or for 0 of this thread. */
    public static int ioPriorityOf(int pid) {
        return SYSCALL.raw(Architecture.SYS_IOPRIO_GET, IOPRIO_WHO_PROCESS, pid);
    }

    /** The thread's children inherit the nice value. */
    public static void setNiceOfThisThread(int nice) throws Errno {
        SETPRIORITY.checked(0, 0, nice);
    }

    /** How many CPUs this thread may run on. */
    public static int cpuCount() {
        return Math.max(Affinity.of(0).cardinality(), 1);
    }

    /** Becomes another program, with no environment. The command begins with a path. */
    public static void replaceWith(List<String> command) throws Errno {
        var scratch = NativeBuffer.fresh(command.getFirst().length() + NativeBuffer.sizeOf(command));
        EXECVE.checked(scratch.text(command.getFirst()), scratch.texts(command), scratch.texts(List.of()));
    }

    /** Ends the process without the JVM's shutdown, which waits for threads in native calls. */
    public static void exitNow(int status) {
        EXIT.raw(status);
    }
}
