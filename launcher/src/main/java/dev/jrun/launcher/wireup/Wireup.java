package dev.jrun.launcher.wireup;

import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.job.Program;
import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.libc.Processes;
import dev.jrun.launcher.libc.Sockets;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.loop.Timers.Timer;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.pmi.PmiServer;
import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.StartupListener;
import dev.jrun.pmi.World;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Offers a host's ranks every start-up protocol, and carries their fences and questions over the tree. A server is
 * made only when a rank speaks to it. Owned by the loop's thread.
 */
public final class Wireup implements StartupListener {
    /** The variable with which the user chooses a libpmix. */
    public static final String PMIX_LIBRARY = "JRUN_PMIX_LIB";

    /** The descriptor that follows the standard three. */
    private static final int PMI_FD = 3;
    /** Changes are reported together, and a short job's never. */
    private static final long PROGRESS_MILLIS = 200;

    /** What concerns a rank beyond its start-up. */
    public interface Listener {
        void printed(int rank, byte[] text);

        void madeFile(String path);

        void aborted(int rank, int code, String message);

        void cannotServe(int rank, String problem, String remedy);
    }

    /** The job on this host. {@code pmixLibrary} is empty unless the user chose one. */
    public record Site(
            Launch launch,
            int host,
            List<Integer> ranks,
            JobFiles files,
            Descendants descendants,
            String pmixLibrary) {}

    private final EventLoop loop;
    private final Site site;
    private final Consumer<Message.Up> parent;
    private final Listener listener;
    private final World world;
    private final StartupProgress progress;
    private final PmixGate pmix;
    private final Map<Integer, PmiSocket> pmiSockets = new HashMap<>();
    private final Map<String, Consumer<byte[]>> openFences = new HashMap<>();
    private final Map<Integer, Consumer<byte[]>> openQuestions = new HashMap<>();
    private @Nullable PmiServer pmi;
    private @Nullable Timer progressTimer;
    private int nextTicket;
    private boolean closed;

    public Wireup(EventLoop loop, Site site, Consumer<Message.Up> parent, Listener listener) throws Errno {
        this.loop = loop;
        this.site = site;
        this.parent = parent;
        this.listener = listener;
        world = worldOf(site);
        progress = new StartupProgress(site.ranks());
        pmix = new PmixGate(loop, site, world, this);
    }

    private static World worldOf(Site site) {
        Job job = site.launch().job();
        var hostNames = new ArrayList<String>();
        for (Host host : job.hosts()) {
            hostNames.add(host.name());
        }
        var programSizes = new ArrayList<Integer>();
        for (Program program : job.programs()) {
            programSizes.add(program.rankCount());
        }
        return new World(
                site.files().worldName(),
                hostNames,
                job.placement().hostOfEachRank(),
                programSizes,
                job.size(),
                site.host(),
                site.ranks().size() > Processes.cpuCount());
    }

    /** Adds what all ranks on this host need to a program's environment. */
    public void addSharedVariables(Map<String, String> environment) {
        environment.putAll(StartupEnvironment.common(world, pmix.port()));
        StartupEnvironment.defaults().forEach(environment::putIfAbsent);
        if (world.oversubscribed()) {
            StartupEnvironment.yieldHints().forEach(environment::putIfAbsent);
        }
        site.files().redirectSharedMemory(environment);
    }

    public Map<String, String> variablesOf(int rank) {
        return StartupEnvironment.ofRank(rank, PMI_FD);
    }

    /** Returns the rank's end of its PMI socket, which the caller closes once the rank has it. */
    public int connect(int rank) throws Errno {
        Descriptors.Pair ends = Sockets.pair();
        pmiSockets.put(rank, new PmiSocket(rank, new Channel(loop, ends.reader()), this::pmiServer));
        return ends.writer();
    }

    private PmiServer pmiServer() {
        if (pmi == null) {
            pmi = new PmiServer(world, this);
        }
        return pmi;
    }

    public void exited(int rank) {
        PmiSocket socket = pmiSockets.remove(rank);
        if (socket != null) {
            socket.finish();
        }
        progress.exited(rank);
        progressChanged();
    }

    /** The rank has exited with a failure that the job outlives, so the others' MPI_Finalize must not wait for it. */
    public void excuse(int rank) {
        if (progress.hasJoined(rank)) {
            progress.excuse(rank);
            pmiServer().excuse(rank);
        }
    }

    /** Call it once, when the host's last rank has exited. */
    public void retireIfExcused() {
        if (progress.anyExcused()) {
            send(new Message.Retired());
        }
    }

    public boolean hasJoined(int rank) {
        return progress.hasJoined(rank);
    }

    public boolean owesFinalize(int rank) {
        return progress.owesFinalize(rank);
    }

    /** Whether any rank spoke a protocol, and so may have left files. */
    public boolean wasUsed() {
        return pmi != null || pmix.wasUsed();
    }

    public void release(Message.Release release) {
        Consumer<byte[]> released = openFences.remove(release.fenceId());
        if (released != null) {
            released.accept(release.bytes());
        }
    }

    public void receive(Message.Mail mail) {
        if (!mail.isAnswer()) {
            pmix.answer(
                    mail.bytes(),
                    answer -> send(new Message.Mail(mail.fromHost(), site.host(), mail.ticket(), true, answer)));
            return;
        }
        Consumer<byte[]> answered = openQuestions.remove(mail.ticket());
        if (answered != null) {
            answered.accept(mail.bytes());
        }
    }

    public void close(Runnable whenQuiet) {
        pmix.close(() -> {
            closed = true;
            whenQuiet.run();
        });
    }

    @Override
    public void joined(int rank) {
        progress.joined(rank);
        progressChanged();
    }

    @Override
    public void awaitsPeers(int rank) {
        progress.awaitsPeers(rank);
        progressChanged();
    }

    @Override
    public void enteredBarrier(int rank) {
        progress.enteredBarrier(rank);
        progressChanged();
    }

    @Override
    public void finalized(int rank) {
        progress.finalized(rank);
        progressChanged();
    }

    @Override
    public void printed(int rank, byte[] text) {
        if (!closed) {
            listener.printed(rank, text);
        }
    }

    @Override
    public void madeFile(String path) {
        listener.madeFile(path);
    }

    @Override
    public void aborted(int rank, int code, String message) {
        listener.aborted(rank, code, message);
    }

    @Override
    public void failed(int rank, String problem, String remedy) {
        listener.cannotServe(rank, problem, remedy);
    }

    @Override
    public void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released) {
        openFences.put(id, released);
        send(new Message.Fence(id, hostCount, 1, contribution));
    }

    @Override
    public void ask(int host, byte[] question, Consumer<byte[]> answered) {
        int ticket = nextTicket++;
        openQuestions.put(ticket, answered);
        send(new Message.Mail(host, site.host(), ticket, false, question));
    }

    private void progressChanged() {
        if (progressTimer == null) {
            progressTimer = loop.after(PROGRESS_MILLIS, () -> {
                progressTimer = null;
                send(progress.summary(site.host()));
            });
        }
    }

    private void send(Message.Up message) {
        if (!closed) {
            parent.accept(message);
        }
    }
}
