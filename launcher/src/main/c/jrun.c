/*
 * PREFIX/bin/jrun. It hands the job to a ring's member on this host, or else becomes the JVM or the start script. It
 * parses no options. As "jrun-step" it is instead what a member starts a job's processes through.
 * docs/startup.md has the protocol, and the contract with the start script.
 *
 * scripts/install compiles it, with JRUN_SOURCES defined. It uses nothing newer than glibc 2.17 and Linux 3.10.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/un.h>
#include <unistd.h>

enum { SLOTS = 32, GREETING_BYTES = 32, RETRY_MILLIS = 10, STOPPED_SECONDS = 5, BUSY_SECONDS = 30, SILENT_SECONDS = 60 };
enum { SPARE_PROCESSES = 24 };
enum { JRUN_FAILED = 125, CANNOT_RUN = 126, SIGNALLED = 128 };
enum { DECLINED = 'D', RUNNING = 'R', HEARTBEAT = 'H', STOP = 'S', EXIT = 'X', LOST = -1 };

static const char NO_ANSWER[] = "the ring's member on this host does not answer";

/* Why no member took the job, a line for each. */
static char reasons[16384];

/* Prints one line, in which no name can be a terminal's escape. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    char line[PATH_MAX + 256];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (char *c = line; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '\177') *c = '?';
    }
    fprintf(stderr, "jrun: %s\n", line);
}

__attribute__((noreturn)) static void fail(const char *what, const char *hint) {
    signal(SIGPIPE, SIG_IGN);
    say("%s", what);
    say("%s", hint);
    _exit(JRUN_FAILED);
}

static void *resize(void *memory, size_t bytes) {
    memory = realloc(memory, bytes);
    if (!memory) fail("out of memory", "Raise the limit that 'ulimit -v' shows.");
    return memory;
}

/* ---- The step before the exec of a warm or measured rank ---- */

/*
 * Goes on as a new child of jrun, and reports its id. Linux would otherwise count the JVM, whose memory posix_spawn shared,
 * as the first peak of the rank's. If no child can be had, this process goes on itself.
 */
static bool become_sibling(int report) {
    if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) > 0) _exit(0);
    int pid = (int)syscall(SYS_getpid);
    setpgid(0, 0);
    return write(report, &pid, sizeof pid) == sizeof pid;
}

/* Applies "report=FD", "sibling", "umask=NUMBER" or RESOURCE:SOFT:HARD. A soft limit goes as far as the hard one allows. */
static bool apply_setting(const char *setting, int *report) {
    int number;
    unsigned long long soft, hard;
    if (sscanf(setting, "report=%d", report) == 1) return fcntl(*report, F_SETFD, FD_CLOEXEC) == 0;
    if (strcmp(setting, "sibling") == 0) return become_sibling(*report);
    if (sscanf(setting, "umask=%d", &number) == 1) {
        umask((mode_t)number);
        return true;
    }
    if (sscanf(setting, "%d:%llu:%llu", &number, &soft, &hard) == 3) {
        struct rlimit limit = {.rlim_cur = soft < hard ? soft : hard, .rlim_max = hard};
        return setrlimit(number, &limit) == 0;
    }
    errno = EINVAL;
    return false;
}

/* Commas separate the settings. The last may be a directory, from the root. The member explains a reported errno. */
static int step(int argc, char **argv) {
    if (argc < 4) {
        say("usage: jrun-step SETTINGS PATH NAME [ARGUMENT...]");
        return CANNOT_RUN;
    }
    int report = -1;
    bool ready = true;
    for (char *rest = argv[1]; ready && rest && *rest;) {
        ready = *rest == '/' ? chdir(strsep(&rest, "")) == 0 : apply_setting(strsep(&rest, ","), &report);
    }
    if (ready) execv(argv[2], argv + 3);
    unsigned char error = (unsigned char)errno;
    if (write(report, &error, 1) != 1) say("cannot run %s: %s", argv[2], strerror(error));
    return CANNOT_RUN;
}

/* ---- The caller ---- */

/* Opens /dev/null for a closed standard stream, or the socket would take that stream's number. */
static void open_standard_descriptors(void) {
    for (int fd = 0; fd <= 2; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == 0 ? O_RDONLY : O_WRONLY) < 0) {
            fail("cannot open /dev/null", "Mount /dev on this host.");
        }
    }
}

/* A shell can't pass on its environment as it came, so a checkout's bin/jrun sends it on a descriptor, in base64. */
static void read_environment(int fd) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    FILE *in = fdopen(fd, "r");
    if (!in) fail("cannot read the environment from JRUN_CHECKOUT_FD", "Unset that variable.");
    char *block = NULL;
    size_t size = 0, room = 0, count = 0;
    unsigned bits = 0, bit_count = 0;
    for (int c; (c = getc(in)) != EOF;) {
        const char *digit = memchr(digits, c, sizeof digits - 1);
        if (!digit) continue;
        bits = bits << 6 | (unsigned)(digit - digits);
        if ((bit_count += 6) < 8) continue;
        if (size == room) block = resize(block, room = 2 * room + 4096);
        block[size] = (char)(bits >> (bit_count -= 8));
        count += !block[size++];
    }
    fclose(in);
    environ = resize(NULL, (count + 1) * sizeof *environ);
    for (size_t i = 0; i < count; i++, block += strlen(block) + 1) environ[i] = block;
    environ[count] = NULL;
}

static void add_reason(const char *reason) {
    size_t used = strlen(reasons);
    if (*reason) snprintf(reasons + used, sizeof reasons - used, "%s%s", used ? "\n" : "", reason);
}

/* ---- Finding a member ---- */

/* All zeros but the uid, if the kernel doesn't tell. */
static struct ucred peer_of(int member) {
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;
    getsockopt(member, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer;
}

static bool is_stopped(int member) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)peer_of(member).pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && (strncmp(name_end, ") T", 3) == 0 || strncmp(name_end, ") t", 3) == 0);
}

/* A busy member gets longer than a stopped one, since the JVMs of cold launches would only add to the load. */
static bool is_ready(int member, short events) {
    for (int seconds = 1; seconds <= BUSY_SECONDS; seconds++) {
        struct pollfd watched = {.fd = member, .events = events};
        if (poll(&watched, 1, 1000) > 0) return true;
        if (seconds >= STOPPED_SECONDS && is_stopped(member)) break;
    }
    return false;
}

static bool connect_to(int member, int slot) {
    /* A socket with a full backlog may be another user's, so all slots share one budget of retries. */
    static int retries = STOPPED_SECONDS * 1000 / RETRY_MILLIS;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "jrun/%u/ring/%d", geteuid(), slot);
    while (connect(member, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + length) < 0) {
        if (errno != EAGAIN) return false;
        if (retries-- <= 0) {
            add_reason(NO_ANSWER);
            return false;
        }
        poll(NULL, 0, RETRY_MILLIS);
    }
    return true;
}

static bool greets_as_this_version(int member) {
    char greeting[GREETING_BYTES];
    for (size_t size = 0; size < sizeof greeting;) {
        bool ready = is_ready(member, POLLIN);
        ssize_t got = ready ? read(member, greeting + size, sizeof greeting - size) : 0;
        if (got <= 0) {
            add_reason(NO_ANSWER);
            return false;
        }
        size += (size_t)got;
    }
    if (memcmp(greeting, JRUN_SOURCES, sizeof greeting) == 0) return true;
    add_reason("the ring runs another version of jrun");
    return false;
}

/* ---- Handing over the job ---- */

static size_t bytes_of(char **strings) {
    size_t bytes = 0;
    while (*strings) bytes += strlen(*strings++) + 1;
    return bytes;
}

static char *append(char *end, char **strings) {
    while (*strings) end = stpcpy(end, *strings++) + 1;
    return end;
}

static ssize_t send_part(int member, char *bytes, size_t size, bool with_streams) {
    static const int streams[] = {0, 1, 2};
    union {
        char bytes[CMSG_SPACE(sizeof streams)];
        struct cmsghdr header;
    } control = {{0}};
    struct iovec part = {.iov_base = bytes, .iov_len = size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (with_streams) {
        message.msg_control = &control;
        message.msg_controllen = sizeof control.bytes;
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(sizeof streams);
        memcpy(CMSG_DATA(&control.header), streams, sizeof streams);
    }
    return sendmsg(member, &message, MSG_NOSIGNAL);
}

/* False if the member has not got all of it, and so can't have started the job. */
static bool send_request(int member, int argc, char **argv) {
    mode_t mask = umask(0);
    umask(mask);
    uint32_t header[] = {(uint32_t)(bytes_of(argv) + bytes_of(environ)), (uint32_t)argc, mask};
    size_t size = sizeof header + header[0], sent = 0;
    char *request = resize(NULL, size);
    memcpy(request, header, sizeof header);
    append(append(request + sizeof header, argv), environ);
    while (sent < size) {
        ssize_t part = send_part(member, request + sent, size - sent, sent == 0);
        if (part >= 0) {
            sent += (size_t)part;
        } else if (errno != EAGAIN || !is_ready(member, POLLOUT)) {
            break;
        }
    }
    free(request);
    return sent == size;
}

/* ---- Following the job ---- */

struct offer {
    int member;
    int signals;
    /* Whether the job takes signals yet, and how long it outlasts a silent member. */
    bool running;
    uint32_t max_silent_seconds;
    /* Signals that came during the offer. They still apply if the member declines the job. */
    int ending_signal;
    bool suspending;
    /* A CONT has followed the TSTP before the member's order to stop came. */
    bool stop_is_stale;
};

static void forward_signals(struct offer *offer) {
    struct signalfd_siginfo info;
    while (read(offer->signals, &info, sizeof info) > 0) {
        unsigned char number = (unsigned char)info.ssi_signo;
        if (number == SIGTSTP || number == SIGCONT) {
            offer->stop_is_stale = number == SIGCONT && (offer->suspending || offer->stop_is_stale);
            offer->suspending = number == SIGTSTP;
        } else if (number != SIGUSR1 && number != SIGUSR2 && !offer->ending_signal) {
            offer->ending_signal = number;
        }
        send(offer->member, &number, 1, MSG_NOSIGNAL);
    }
}

/*
 * Silence is counted in polls, so that time in which this process was stopped doesn't count. A job that is blocked on a
 * file is silent too, and is waited for as a cold one would be, until the user asks to end it.
 */
static int next_byte(struct offer *offer) {
    for (uint32_t silent_polls = 0; silent_polls < offer->max_silent_seconds;) {
        struct pollfd watched[] = {{.fd = offer->signals, .events = POLLIN}, {.fd = offer->member, .events = POLLIN}};
        bool cancelled = offer->ending_signal && !offer->running;
        if (poll(watched, 2, cancelled ? 0 : 1000) <= 0) {
            if (cancelled) _exit(SIGNALLED + offer->ending_signal);
            silent_polls = offer->ending_signal || is_stopped(offer->member) ? silent_polls + 1 : 0;
        }
        if (watched[0].revents) forward_signals(offer);
        if (watched[1].revents) {
            unsigned char byte;
            return read(offer->member, &byte, 1) == 1 ? byte : LOST;
        }
    }
    return LOST;
}

static void read_decline(struct offer *offer) {
    char reason[4096];
    size_t size = 0;
    for (int byte; (byte = next_byte(offer)) != LOST;) {
        if (byte && size < sizeof reason - 1) reason[size++] = (char)byte;
    }
    reason[size] = '\0';
    add_reason(reason);
}

/* The CONT that ends the stop is forwarded like any other. */
static void stop(struct offer *offer) {
    if (!offer->stop_is_stale) raise(SIGSTOP);
    offer->suspending = offer->stop_is_stale = false;
}

/* The job's --lost-after follows, in seconds and big-endian. */
static void read_running(struct offer *offer) {
    offer->running = true;
    uint32_t seconds = 0;
    for (size_t i = 0; i < sizeof seconds; i++) seconds = seconds << 8 | (unsigned char)next_byte(offer);
    if (seconds > offer->max_silent_seconds) offer->max_silent_seconds = seconds;
}

/* Returns only if the job is declined. */
static void follow(struct offer *offer) {
    int byte;
    while ((byte = next_byte(offer)) == HEARTBEAT || byte == STOP || byte == RUNNING) {
        if (byte == RUNNING) read_running(offer);
        if (byte == STOP) stop(offer);
    }
    if (byte == EXIT && (byte = next_byte(offer)) != LOST) _exit(byte);
    if (byte != DECLINED) {
        fail("the ring's member on this host was lost, and with it the job",
             "See 'jrun ring status', or run the job with --no-ring.");
    }
    read_decline(offer);
}

/* Gives up a request that was not taken whole. The member may have said why. */
static void withdraw(struct offer *offer) {
    /* Stop sending, or the member would read a forwarded signal as more of the request. */
    shutdown(offer->member, SHUT_WR);
    char answer;
    if (read(offer->member, &answer, 1) == 1 && answer == DECLINED) {
        read_decline(offer);
    } else {
        add_reason(NO_ANSWER);
    }
}

/* Linux queues a blocked signal even if it is ignored, so no disposition has to change. */
static sigset_t forwarded_signals(void) {
    static const int always[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof always / sizeof *always; i++) sigaddset(&set, always[i]);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);
    return set;
}

/* Returns only if the member has not started the job. */
static void offer_job(int member, int argc, char **argv) {
    sigset_t forwarded = forwarded_signals(), inherited;
    struct offer offer = {.member = member, .max_silent_seconds = SILENT_SECONDS};
    offer.signals = signalfd(-1, &forwarded, SFD_NONBLOCK | SFD_CLOEXEC);
    if (offer.signals < 0) {
        add_reason("the client has no descriptor left for the ring");
        return;
    }
    sigprocmask(SIG_BLOCK, &forwarded, &inherited);
    if (send_request(member, argc, argv)) {
        follow(&offer);
    } else {
        withdraw(&offer);
    }
    forward_signals(&offer);
    if (offer.ending_signal) _exit(SIGNALLED + offer.ending_signal);
    if (offer.suspending) raise(SIGTSTP);
    close(offer.signals);
    sigprocmask(SIG_SETMASK, &inherited, NULL);
}

static void try_members(int argc, char **argv) {
    int member = -1;
    for (int slot = 0; slot < SLOTS; slot++) {
        /* A socket that was refused serves for the next slot. */
        if (member < 0) member = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (member < 0) return;
        if (!connect_to(member, slot)) continue;
        if (peer_of(member).uid == geteuid() && greets_as_this_version(member)) offer_job(member, argc, argv);
        close(member);
        member = -1;
    }
}

/* ---- A cold launch ---- */

/* Other hosts look for jrun at this path, so links among its directories stay as the caller named them. */
static char *start_script(void) {
    static char resolved[PATH_MAX], script[PATH_MAX + 32];
    const char *self = (const char *)getauxval(AT_EXECFN);
    struct stat file;
    if (lstat(self, &file) == 0 && S_ISLNK(file.st_mode) && realpath(self, resolved)) self = resolved;
    const char *slash = strrchr(self, '/');
    snprintf(script, sizeof script, "%.*s/.jrun-start", slash ? (int)(slash - self) : 1, slash ? self : ".");
    return script;
}

/* Below these limits the shell can't get as far as the start script's own checks, which know what jrun needs. */
static void require_limit(int resource, char option, unsigned unit, unsigned least) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0 || limit.rlim_cur / unit >= least) return;
    char problem[64];
    unsigned value = (unsigned)(limit.rlim_cur / unit);
    snprintf(problem, sizeof problem, "ulimit -%c is %u, which is too low for jrun", option, value);
    fail(problem, "Raise that limit.");
}

static bool is_unlimited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* Whether the start script would find nothing to refuse or adjust, and would choose the plain AOT cache. */
static bool is_plain_launch(const char *script, const char *first) {
    static const char *const schedulers[] = {"SLURM_JOB_ID", "FLUX_URI", "LSB_JOBID", "PBS_JOBID", "PE_HOSTFILE"};
    for (size_t i = 0; i < sizeof schedulers / sizeof *schedulers; i++) {
        if (getenv(schedulers[i])) return false;
    }
    for (const char *c = script; *c; c++) {
        if (*c < ' ' || *c > '~' || *c == ':') return false;
    }
    struct rlimit processes;
    struct sysinfo host;
    char directory[PATH_MAX];
    return script[0] == '/' && !strstr(script, "/../") && first && strcmp(first, "ring") && strcmp(first, "sweep") &&
           is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA) && is_unlimited(RLIMIT_FSIZE) &&
           getrlimit(RLIMIT_NPROC, &processes) == 0 && sysinfo(&host) == 0 &&
           processes.rlim_cur >= (rlim_t)host.procs + SPARE_PROCESSES && getcwd(directory, sizeof directory) &&
           access("/proc/self/fd", X_OK) == 0;
}

__attribute__((format(printf, 1, 2))) static char *formatted(const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) < 0) fail("out of memory", "Raise the limit that 'ulimit -v' shows.");
    va_end(values);
    return text;
}

/* A descriptor that holds the environment as the kernel does, or -1. */
static int environment_file(void) {
#ifdef SYS_memfd_create
    int fd = (int)syscall(SYS_memfd_create, "jrun-environment", 0);
#else
    int fd = -1;
#endif
    size_t size = bytes_of(environ);
    char *block = resize(NULL, size + 1);
    append(block, environ);
    if (fd >= 0 && pwrite(fd, block, size, 0) == (ssize_t)size) return fd;
    close(fd);
    return -1;
}

/* Does what the start script's last line does, which saves a plain launch three execs. Returns if anything is amiss. */
static void exec_java(char *script, int argc, char **argv) {
    char sources[33], image_name[32], build[33];
    FILE *in = fopen(script, "re");
    if (!in) return;
    int found = fscanf(in, "#!/bin/sh jrun_sources=%32s jrun_image=%31s jrun_build=%32s", sources, image_name, build);
    fclose(in);
    if (found != 3) return;
    char *bin = formatted("%.*s", (int)(strrchr(script, '/') - script), script);
    char *image = formatted("%s/../lib/jrun/%s", bin, image_name);
    int fd = access(formatted("%s/lib/libjruncalls.so", image), R_OK) == 0 ? environment_file() : -1;
    if (fd < 0) return;
    const char *cache = getenv("JRUN_CACHE_DIR"), *slash = strrchr(argv[0], '/');
    char *variables[] = {
        "LD_PRELOAD=libjruncalls.so", formatted("PATH=%s/bin:/usr/bin:/bin", image), "LC_CTYPE=C.UTF-8",
        "MALLOC_ARENA_MAX=1", "_JAVA_SR_SIGNUM=60", formatted("JRUN_SELF=%s", script),
        formatted("JRUN_NAME=%s", slash ? slash + 1 : argv[0]), formatted("JRUN_ENVIRONMENT_FD=%d", fd),
        formatted("JRUN_ARGUMENT_COUNT=%d", argc - 1), formatted("JRUN_SOURCES=%s", sources),
        formatted("JRUN_BUILD=%s", build), formatted("JRUN_ORIGIN=%s/jrun", bin),
        formatted("JRUN_CACHE_DIR=%s", cache ? cache : ""), formatted("JRUN_CLIENT=%s/bin/jrun-client", image),
        formatted("JRUN_DECLINED=%s", reasons), NULL};
    char *first[] = {
        "java", formatted("@%s/conf/jvm.options", image), formatted("-XX:AOTCache=%s/lib/jrun.aot", image),
        "-m", "dev.jrun/dev.jrun.launcher.Main", "jrun"};
    char **arguments = resize(NULL, sizeof first + (size_t)argc * sizeof *argv);
    memcpy(mempcpy(arguments, first, sizeof first), argv + 1, (size_t)argc * sizeof *argv);
    execve(formatted("%s/bin/java", image), arguments, variables);
    close(fd);
}

/* Sources the start script. No other way sets its $0 and its variables and leaves the environment untouched. */
static int launch_cold(int argc, char **argv) {
    require_limit(RLIMIT_AS, 'v', 1024, 16384);
    require_limit(RLIMIT_DATA, 'd', 1024, 4096);
    require_limit(RLIMIT_STACK, 's', 1024, 64);
    require_limit(RLIMIT_NOFILE, 'n', 1, 16);
    char *script = start_script();
    if (access(script, R_OK) < 0) {
        say("cannot read %s: %s", script, strerror(errno));
        say("Link to bin/jrun instead of copying it, or run scripts/install again.");
        return JRUN_FAILED;
    }
    if (is_plain_launch(script, argv[1])) exec_java(script, argc, argv);
    char *first[] = {
        "sh", "-c", "set +aeu; self=$1 jrun_declined=$2 sourced_by=$$; shift 2; . \"$self\"", argv[0], script, reasons};
    char **arguments = resize(NULL, sizeof first + (size_t)argc * sizeof *argv);
    memcpy(mempcpy(arguments, first, sizeof first), argv + 1, (size_t)argc * sizeof *argv);
    execv("/bin/sh", arguments);
    say("cannot run /bin/sh: %s", strerror(errno));
    return JRUN_FAILED;
}

int main(int argc, char **argv) {
    if (argc < 1) return JRUN_FAILED;
    if (strcmp(argv[0], "jrun-step") == 0) return step(argc, argv);

    /* USR1 and USR2 are meant for ranks, and are fatal by default. The start script ignores them too. */
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    open_standard_descriptors();
    const char *checkout_fd = getenv("JRUN_CHECKOUT_FD");
    if (checkout_fd && argc > 1) {
        read_environment(atoi(checkout_fd));
        /* The name that the checkout's bin/jrun was called by comes first. */
        argc--;
        argv++;
    }
    try_members(argc, argv);
    return launch_cold(argc, argv);
}
