package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.agent.pmixlib.PmixCopy;
import dev.jrun.launcher.agent.pmixlib.PmixLibraries;
import dev.jrun.launcher.agent.stdio.RedirectedClients;
import dev.jrun.launcher.base.loop.Acceptor;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.ProcessRoot;
import dev.jrun.pmi.RendezvousFiles;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.pmi.libpmix.ProcessTable;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.PrivateListener;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The port that ranks take for their PMIx server. The first connection starts the real server, so other jobs don't pay
 * for it, and each connection from this user is then relayed there. Owned by the loop's thread.
 */
final class PmixListener implements PmixService.Faults {
    /** As many as libpmix itself keeps for ranks that come later. */
    private static final int MAX_EARLY_EVENTS = 512;

    private static final int DESCRIPTORS_PER_RANK = 3;
    private static final int LIBPMIX_DESCRIPTORS = 16;
    private static final long LAST_MESSAGES_MILLIS = 200;

    private final ProcessContext context;
    private final EventLoop loop;
    private final JobFiles files;
    private final Descendants descendants;

    /** The job's first world, then the spawned ones that are under way. */
    private final SequencedSet<WorldWireup> worlds = new LinkedHashSet<>();

    private final Acceptor acceptor;
    private final Queue<Consumer<PmixService>> awaitingServer = new ArrayDeque<>();
    private @Nullable PmixService service;
    /** Null until the server has started. */
    private PmixServer.@Nullable Contact contact;

    private int unregisteredWorlds;
    private @Nullable Runnable onQuiet;
    private final Set<SocketRelay> relays = new HashSet<>();
    private @Nullable FinalizeWaiter finalizeWaiter;
    /** Null unless a wrapper may hide Open MPI. */
    private @Nullable RedirectedClients redirected;

    private boolean hasNewClients;
    private boolean used;
    private boolean hasDirectories;
    private String sessions = "";

    /** Null unless the libpmix is a container's. */
    private @Nullable Copied copied;

    private record Copied(PmixCopy copy, PmixServer.Libraries libraries) {}

    /** Null unless the server is to share its store. It lets the ranks start if that server doesn't. */
    private @Nullable Runnable readyWithoutStore;

    private boolean jobEnding;
    private boolean closed;

    PmixListener(ProcessContext context, JobFiles files, Descendants descendants) throws Errno {
        this.context = context;
        loop = context.loop();
        this.files = files;
        this.descendants = descendants;
        acceptor = new Acceptor(loop, Sockets.listenOnLoopback());
    }

    int port() {
        return acceptor.port();
    }

    boolean wasUsed() {
        return used || hasDirectories;
    }

    int clientCount() {
        int count = 0;
        for (SocketRelay relay : relays) {
            count += relay.hasClient() ? 1 : 0;
        }
        return count;
    }

    /** Until {@code ready}, a rank that has connected must not hear of the world. */
    void add(WorldWireup world, Runnable ready) {
        if (worlds.isEmpty()) {
            acceptor.start(this::accepted, error -> {
                cannotConnect(error);
                return false;
            });
        }
        worlds.add(world);
        PmixServer.Libraries sharing =
                worlds.size() == 1 && world.wantsSharedStore() ? PmixLibraries.forSharedStore(world.programs()) : null;
        if (sharing != null) {
            startForSharedStore(sharing, ready);
        } else if (service != null && contact != null) {
            register(service, world, ready);
        } else {
            ready.run();
        }
    }

    private void startForSharedStore(PmixServer.Libraries libraries, Runnable ready) {
        try {
            Descriptors.checkRoomFor(descriptorsToCome());
            readyWithoutStore = ready;
            withServer(_ -> ready.run());
            // In a helper, since the ranks' own descriptors are still to come, and might leave libpmix none that it can
            // use.
            startServer(new PmixLibraries.Running(libraries, ProcessRoot.HOST), true);

        } catch (Errno error) {
            cannotConnect(error);
        }
    }

    /** What ranks need in place of the private store. None unless the server shares one. */
    Map<String, String> storeVariables() {
        return readyWithoutStore != null && contact != null ? contact.storeVariables() : Map.of();
    }

    void remove(WorldWireup world) {
        worlds.remove(world);
        if (service != null && contact != null) {
            service.remove(world);
        }
    }

    /** Handles the calls that a rank made before it exited. */
    void catchUp() {
        if (service != null) {
            service.catchUp();
        }
    }

    /** Runs {@code exit} once libpmix has heard all that the clients which have left had sent, or the job is ending. */
    void afterDrained(Runnable exit) {
        if (jobEnding) {
            exit.run();
            return;
        }
        if (finalizeWaiter == null) {
            finalizeWaiter = new FinalizeWaiter(loop, () -> relays.stream().anyMatch(SocketRelay::clientHasLeft));
        }
        finalizeWaiter.hold(exit);
    }

    void jobIsEnding() {
        jobEnding = true;
        if (finalizeWaiter != null) {
            finalizeWaiter.release();
        }
    }

    /** A question can come before any rank here has connected. The question waits, since its answer needs that rank. */
    void answer(byte[] question, Consumer<byte[]> reply) {
        String asked = ProcessTable.worldAskedBy(question);
        if (asked == null) {
            withServer(started -> started.answer(question, reply));
            return;
        }
        reply.accept(worlds.stream()
                .filter(world -> world.world.name().equals(asked))
                .map(WorldWireup::processIds)
                .findFirst()
                .orElse(new byte[0]));
    }

    /** A host whose ranks never speak PMIx keeps only the first events. */
    void deliver(byte[] event) {
        if (used || awaitingServer.size() < MAX_EARLY_EVENTS) {
            withServer(started -> started.deliver(event));
        }
    }

    /** A rank's last message, such as Open MPI 5's reason for failing, may still be on its way through libpmix. */
    void close(Runnable whenQuiet) {
        closed = true;
        acceptor.close();
        onQuiet = whenQuiet;
        // Only a daemon that the job leaves behind keeps its connection for long.
        loop.after(relays.isEmpty() ? 0 : LAST_MESSAGES_MILLIS, this::becomeQuiet);
    }

    private void becomeQuiet() {
        Runnable action = onQuiet;
        onQuiet = null;
        if (action != null && service != null) {
            service.finish(!jobEnding && copied == null && relays.isEmpty() && awaitingServer.isEmpty(), action);
        } else if (action != null) {
            action.run();
        }
    }

    private void accepted(int fd) {
        var rank = new FdChannel(loop, fd);
        try {
            if (!used) {
                // libpmix doesn't survive running out of descriptors. This connection already has one of those needed.
                Descriptors.checkRoomFor(descriptorsToCome() - 1);
            }
            // libpmix believes whatever uid a client states.
            int fromPort = Sockets.peerPort(fd);
            if (LoopbackPeers.isOwnUser(fromPort, port())) {
                if (!used) {
                    startForRanks();
                }
                hasNewClients = true;
                withServer(_ -> relay(rank, fromPort));
            } else {
                rank.close();
            }
        } catch (Errno error) {
            cannotConnect(error);
        }
    }

    private void startForRanks() throws Errno {
        WorldWireup newest = newestHere();
        PmixLibraries.Running running = PmixLibraries.ofRunning(newest.local.pmixLibrary(), newest.pids(), descendants);
        boolean inHelper = needsHelper();
        used = true;
        newest.findTopologyFor(newest.pids(), _ -> {
            if (!closed) {
                startServer(running, inHelper);
            }
        });
    }

    private void cannotConnect(Errno error) {
        fail("cannot connect to PMIx: " + error.getMessage(), ProcessContext.remedyFor(error));
    }

    private int descriptorsToCome() {
        return DESCRIPTORS_PER_RANK * newestHere().local.ranks().size() + LIBPMIX_DESCRIPTORS;
    }

    /** Release 4.2 waits for connections with select(), and aborts if its socket's number is too high for that. */
    private boolean needsHelper() throws Errno {
        return context.isResident() || PmixServer.isSpent() || !Descriptors.areSelectable(descriptorsToCome());
    }

    private void startServer(PmixLibraries.Running running, boolean inHelper) {
        PmixServer.Libraries libraries = running.libraries();
        used = true;
        WorldWireup first = worlds.getFirst();
        if (first.local.spec().settings().faultTolerant() && PmixLibraries.areOpenMpi4s(libraries)) {
            // Its survivors would wait for the dead rank for ever.
            fail("uses Open MPI 4, which has no ULFM", "Build the program with Open MPI 5, or leave out --with-ft.");
        } else if (hasDirectories || createDirectories(running.root())) {
            if (running.isInContainer()) {
                var copy = new PmixCopy(running.root(), libraries.ofRank(), files.directory() + "/lib");
                libraries = copy.before(libraries);
                copied = new Copied(copy, libraries);
            }
            start(inHelper ? new PmixProxy(context, this, List.of()) : new InProcessPmix(loop, this), libraries);
        }
    }

    private boolean createDirectories(ProcessRoot root) {
        if (create(files.directory())) {
            sessions = files.sessionsSeenFrom(root);
            hasDirectories = createSession(worlds.getFirst());
        }
        return hasDirectories;
    }

    private void start(PmixService starting, PmixServer.Libraries libraries) {
        service = starting;
        starting.start(
                libraries,
                worlds.getFirst(),
                sessions,
                files.sharedMemoryDirectory(),
                started -> serve(starting, started));
    }

    @Override
    public void cannotStart(String attempts) {
        Runnable ready = readyWithoutStore;
        if (ready != null && service != null) {
            // The host's own libpmix may still serve the ranks, and they may need none.
            service.finish(false, () -> {});
            service = null;
            readyWithoutStore = null;
            used = false;

            awaitingServer.clear();
            ready.run();
            return;
        }
        // The files exist by the second time, so that gives nothing.
        List<String> loader = copied == null ? List.of() : copied.copy().withGlibc();
        if (copied != null && service != null && !loader.isEmpty()) {
            // An image's libraries often need a newer glibc than the host has.
            service.finish(false, () -> {});
            start(new PmixProxy(context, this, loader), copied.libraries());
            return;
        }
        fail(
                "needs PMIx, and no libpmix could be started: " + attempts,
                "Install libpmix 4 or newer there (libpmix2 or pmix), or name one in " + WorldWireup.PMIX_LIBRARY
                        + ".");
    }

    @Override
    public void refusedWorld(String reason) {
        fail("needs PMIx, and libpmix refused a spawned world: " + reason, "");
    }

    private void serve(PmixService started, PmixServer.Contact itsContact) {
        contact = itsContact;
        try {
            RendezvousFiles.write(
                    files.directory(), worlds.getFirst().world, port(), itsContact.version(), Processes.hostName());
        } catch (Errno full) {
            // Only a tool needs them, and it says so itself if it finds none.
        }
        for (WorldWireup world : List.copyOf(worlds)) {
            if (world.world.isSpawned()) {
                register(started, world, () -> {});
            }
        }
        resumeWaiting();
    }

    private void register(PmixService started, WorldWireup world, Runnable ready) {
        unregisteredWorlds++;
        started.add(world, () -> {
            if (world.local.ranks().isEmpty() || createSession(world)) {
                unregisteredWorlds--;
                ready.run();
                loop.execute(this::resumeWaiting);
            }
        });
    }

    private boolean createSession(WorldWireup world) {
        String session = PmixServer.sessionDirectory(sessions, world.world);
        boolean made = create(session);
        for (int rank : world.local.ranks()) {
            made = made && create(session + "/" + rank);
        }
        return made;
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

    private void withServer(Consumer<PmixService> task) {
        awaitingServer.add(task);
        resumeWaiting();
    }

    private void resumeWaiting() {
        if (service != null && contact != null && unregisteredWorlds == 0) {
            while (!awaitingServer.isEmpty()) {
                awaitingServer.remove().accept(service);
            }
        }
    }

    private void relay(FdChannel rank, int fromPort) {
        try {
            var toServer = new FdChannel(
                    loop,
                    PrivateListener.connect(Objects.requireNonNull(contact).socketPath()));
            var relay = new SocketRelay(rank, toServer);
            relays.add(relay);
            relay.start(() -> beforeReplyTo(fromPort), ended -> {
                relays.remove(ended);
                if (redirected != null) {
                    redirected.disconnected(fromPort);
                }
                if (finalizeWaiter != null) {
                    loop.execute(finalizeWaiter::checkNow);
                }
                if (relays.isEmpty()) {
                    // Deferred, so that it runs after the upcalls that libpmix made before it hung up.
                    loop.execute(this::becomeQuiet);
                }
            });
        } catch (Errno error) {
            // If the helper has died, report that instead.
            catchUp();
            cannotConnect(error);
        }
    }

    /** All clients that have connected by the first reply to any of them share one look at the host's processes. */
    private void beforeReplyTo(int fromPort) {
        if (hasNewClients && worlds.stream().anyMatch(WorldWireup::mayHideOpenMpi)) {
            var pipes = new HashSet<String>();
            worlds.forEach(world -> pipes.addAll(world.outputNames()));
            redirected = redirected == null ? new RedirectedClients() : redirected;
            redirected.findNew(pipes, () -> LoopbackPeers.sockets(FileSystem.readOrEmpty(LoopbackPeers.TABLE), port()));
        }
        hasNewClients = false;
        if (redirected != null) {
            redirected.beforeReplyTo(fromPort);
        }
    }

    /** Connections are left open and unanswered: an Open MPI 5 rank that is turned away runs as a job of its own. */
    @Override
    public void fail(String message, String hint) {
        acceptor.stop();
        WorldWireup world = newestHere();
        world.failed(world.local.ranks().isEmpty() ? -1 : world.local.ranks().getFirst(), message, hint);
    }

    /** The world that a connection most likely comes from. */
    private WorldWireup newestHere() {
        for (WorldWireup world : worlds.reversed()) {
            if (!world.local.ranks().isEmpty()) {
                return world;
            }
        }
        return worlds.getFirst();
    }
}
