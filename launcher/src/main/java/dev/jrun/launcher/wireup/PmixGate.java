package dev.jrun.launcher.wireup;

import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.process.ProcessInfo;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.pmi.libpmix.PmixUnavailableException;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The port that ranks take for their PMIx server. The first connection starts the real server, so other jobs don't pay
 * for it, and each connection from this user is then relayed there. Owned by the loop's thread.
 */
final class PmixGate {
    private static final String SYSTEM_LIBRARY = "libpmix.so.2";
    private static final int DESCRIPTORS_PER_RANK = 3;
    private static final int LIBPMIX_DESCRIPTORS = 16;
    private static final long LAST_MESSAGES_MILLIS = 200;

    private final EventLoop loop;
    private final JobFiles files;
    private final Descendants descendants;

    /** The job's first world, then the spawned ones that are under way. */
    private final SequencedSet<Wireup> worlds = new LinkedHashSet<>();

    private final int listenFd;
    private final Channel listenChannel;
    private final List<Consumer<PmixServer>> awaitingServer = new ArrayList<>();
    private @Nullable PmixServer server;
    private @Nullable Runnable onQuiet;
    private int openRelays;
    private boolean used;

    PmixGate(EventLoop loop, JobFiles files, Descendants descendants) throws Errno {
        this.loop = loop;
        this.files = files;
        this.descendants = descendants;
        listenFd = Sockets.listenOnLoopback();
        listenChannel = new Channel(loop, listenFd);
        listenChannel.onReadable(this::accept);
    }

    int port() {
        return Sockets.localPort(listenFd);
    }

    boolean wasUsed() {
        return used;
    }

    void add(Wireup world) {
        worlds.add(world);
        if (server != null) {
            register(server, world);
        }
    }

    void remove(Wireup world) {
        worlds.remove(world);
        if (server != null) {
            server.remove(world.world);
        }
    }

    /** A question can come before any rank here has connected. It waits, since the answer needs that rank. */
    void answer(byte[] question, Consumer<byte[]> reply) {
        withServer(started -> started.answer(question, reply));
    }

    /** A rank's last message, such as Open MPI 5's reason for failing, may still be on its way through libpmix. */
    void close(Runnable whenQuiet) {
        listenChannel.close();
        onQuiet = whenQuiet;
        // Only a daemon that the job leaves behind keeps its connection for long.
        loop.after(openRelays == 0 ? 0 : LAST_MESSAGES_MILLIS, this::becomeQuiet);
    }

    private void becomeQuiet() {
        Runnable action = onQuiet;
        onQuiet = null;
        if (action != null) {
            action.run();
        }
    }

    private void accept() {
        var connections = new ArrayList<Integer>();
        try {
            if (!used) {
                // libpmix doesn't survive running out of them.
                Descriptors.checkRoomFor(
                        DESCRIPTORS_PER_RANK * newestHere().site.ranks().size() + LIBPMIX_DESCRIPTORS);
            }
            for (int fd = Sockets.accept(listenFd); fd >= 0; fd = Sockets.accept(listenFd)) {
                connections.add(fd);
            }
        } catch (Errno error) {
            fail("cannot connect to PMIx: " + error.getMessage(), Machine.remedyFor(error));
            return;
        }
        // libpmix believes whatever uid a client states.
        Set<Integer> own =
                LoopbackPeers.portsOfUser(FileSystem.readOrEmpty(LoopbackPeers.TABLE), port(), Processes.uid());
        for (int fd : connections) {
            if (own.contains(Sockets.peerPort(fd))) {
                startServer();
                withServer(started -> relay(fd, started));
            } else {
                Descriptors.close(fd);
            }
        }
    }

    private void startServer() {
        if (used) {
            return;
        }
        used = true;
        Wireup first = worlds.getFirst();
        var directories = new ArrayList<>(files.directories());
        directories.add(PmixServer.sessionDirectory(files.directory(), first.world));
        for (String directory : directories) {
            if (!create(directory)) {
                return;
            }
        }
        List<String> rankLibraries = librariesOfPmixClient();
        List<String> candidates = candidates(rankLibraries);
        loop.startSideThread("pmix-start", () -> {
            try {
                PmixServer started =
                        PmixServer.start(candidates, rankLibraries, first.world, files.directory(), first, loop);
                loop.execute(() -> serve(started));
            } catch (PmixUnavailableException missing) {
                loop.execute(() -> fail(
                        "needs PMIx, and no libpmix could be started: " + missing.getMessage(),
                        "Install libpmix 4 or newer there (libpmix2 or pmix), or name one in " + Wireup.PMIX_LIBRARY
                                + "."));
            }
        });
    }

    /** They are found in memory, since scripts and Python link none. Empty if no process here has a libpmix loaded. */
    private List<String> librariesOfPmixClient() {
        for (ProcessInfo process : descendants.list()) {
            List<String> paths = process.mappedFiles();
            if (libpmixAmong(paths) != null) {
                return paths;
            }
        }
        return List.of();
    }

    /** The rank's own library is sure to suit it. */
    private List<String> candidates(List<String> rankLibraries) {
        String chosen = newestHere().site.pmixLibrary();
        if (!chosen.isEmpty()) {
            return List.of(chosen);
        }
        String own = libpmixAmong(rankLibraries);
        return own == null ? List.of(SYSTEM_LIBRARY) : List.of(own, SYSTEM_LIBRARY);
    }

    private static @Nullable String libpmixAmong(List<String> paths) {
        for (String path : paths) {
            if (path.startsWith("/libpmix.so", path.lastIndexOf('/'))) {
                return path;
            }
        }
        return null;
    }

    private void serve(PmixServer started) {
        server = started;
        for (Wireup world : worlds) {
            if (world.world.isSpawned() && !register(started, world)) {
                return;
            }
        }
        awaitingServer.forEach(task -> task.accept(started));
        awaitingServer.clear();
    }

    private boolean register(PmixServer started, Wireup world) {
        try {
            started.add(world.world, world);
        } catch (PmixUnavailableException refusal) {
            fail("needs PMIx, and libpmix refused a spawned world: " + refusal.getMessage(), "");
            return false;
        }
        return world.site.ranks().isEmpty() || create(PmixServer.sessionDirectory(files.directory(), world.world));
    }

    private boolean create(String directory) {
        try {
            JobFiles.create(directory);
            return true;
        } catch (Errno error) {
            fail(
                    "needs PMIx, and " + directory + " can't be made for it: " + error.getMessage(),
                    "Make sure that TMPDIR and /dev/shm are writable there.");
            return false;
        }
    }

    private void withServer(Consumer<PmixServer> task) {
        if (server == null) {
            awaitingServer.add(task);
        } else {
            task.accept(server);
        }
    }

    private void relay(int rankFd, PmixServer started) {
        try {
            var toServer = new Channel(loop, Sockets.connectToLoopback(started.port()));
            openRelays++;
            SocketRelay.join(new Channel(loop, rankFd), toServer, () -> {
                if (--openRelays == 0) {
                    // Behind the upcalls that libpmix made before it hung up.
                    loop.execute(this::becomeQuiet);
                }
            });
        } catch (Errno error) {
            fail("cannot connect to PMIx: " + error.getMessage(), Machine.remedyFor(error));
        }
    }

    /** Connections are left open and unanswered: an Open MPI 5 rank that is turned away runs as a job of its own. */
    private void fail(String problem, String remedy) {
        listenChannel.setReading(false);
        Wireup world = newestHere();
        world.failed(world.site.ranks().isEmpty() ? -1 : world.site.ranks().getFirst(), problem, remedy);
    }

    /** The world that a connection most likely comes from. */
    private Wireup newestHere() {
        for (Wireup world : worlds.reversed()) {
            if (!world.site.ranks().isEmpty()) {
                return world;
            }
        }
        return worlds.getFirst();
    }
}
