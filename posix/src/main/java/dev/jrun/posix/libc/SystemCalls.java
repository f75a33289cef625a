package dev.jrun.posix.libc;

/** The names of the system calls in which a process may wait. */
public final class SystemCalls {
    /** Each has its number on x86-64, and then on aarch64 if it exists there. */
    private static final String TABLE = """
            read 0 63,write 1 64,open 2 -,close 3 57,stat 4 -,fstat 5 80,lstat 6 -,poll 7 -,mmap 9 222,ioctl 16 29,\
            pread64 17 67,pwrite64 18 68,readv 19 65,writev 20 66,select 23 -,sched_yield 24 124,msync 26 227,\
            pause 34 -,nanosleep 35 101,connect 42 203,accept 43 202,sendto 44 206,recvfrom 45 207,sendmsg 46 211,\
            recvmsg 47 212,clone 56 220,vfork 58 -,execve 59 221,wait4 61 260,semop 65 193,msgrcv 70 188,fcntl 72 25,\
            flock 73 32,fsync 74 82,fdatasync 75 83,rt_sigtimedwait 128 137,rt_sigsuspend 130 133,mlock 149 228,\
            futex 202 98,getdents64 217 61,restart_syscall 219 128,clock_nanosleep 230 115,epoll_wait 232 -,\
            waitid 247 95,openat 257 56,newfstatat 262 79,pselect6 270 72,ppoll 271 73,epoll_pwait 281 22,\
            accept4 288 242,statx 332 291""";

    private SystemCalls() {}

    /** Such as "read", or "number 999" for one that is not listed. */
    public static String name(int number) {
        for (String entry : TABLE.split(",", -1)) {
            String[] fields = entry.split(" ", -1);
            if (fields[Architecture.X86 ? 1 : 2].equals(Integer.toString(number))) {
                return fields[0];
            }
        }
        return "number " + number;
    }
}
