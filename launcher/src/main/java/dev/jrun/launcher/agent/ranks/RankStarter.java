package dev.jrun.launcher.agent.ranks;

import dev.jrun.env.EnvForwarding;
import dev.jrun.env.FrameworkVariables;
import dev.jrun.env.JobKeys;
import dev.jrun.env.OpenMpiBuffering;
import dev.jrun.env.RankEnvironment;
import dev.jrun.env.RankIdentity;
import dev.jrun.env.Rendezvous;
import dev.jrun.env.SlurmStep;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.wireup.WorldWireup;
import dev.jrun.launcher.base.loop.RankAttributes;
import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.ProcessAttributes;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.tree.Uplink;
import dev.jrun.launcher.plan.binding.HostBinding;
import dev.jrun.launcher.plan.binding.Occupied;
import dev.jrun.launcher.plan.container.ApptainerIsolation;
import dev.jrun.launcher.plan.fabric.LibrarySettings;
import dev.jrun.launcher.plan.fabric.RankNetwork;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.ProgramFile;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.plan.program.ProgramLook;
import dev.jrun.pmi.libpmix.PmixWorld;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Personality;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.scheduler.HostRanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns a host's ranks into processes, with the right program, environment, directory and limits. */
final class RankStarter {
    private static final String SHELL = "/bin/sh";

    private final ProcessContext context;
    private final WorldSpec world;
    private final String hostName;
    private final int size;
    private final List<Integer> ranks;
    private final Map<Integer, Prepared> programs = new HashMap<>();

    /** What each program's libraries had been told before jrun chose any network for them. */
    private final IdentityHashMap<AppSpec, LibrarySettings> settings = new IdentityHashMap<>();

    /** By position on the host. Empty unless ranks are kept to the ports near their GPUs. */
    private final Map<Integer, Map<String, String>> portVariables = new HashMap<>();

    /** By program. Empty unless the ranks are a framework's. */
    private final Map<Integer, FrameworkVariables> frameworks = new HashMap<>();

    private final RankIdentity.Hosts hosts;
    private final @Nullable HostBinding binding;
    private final @Nullable SlurmStep slurmStep;

    private final Uplink uplink;
    private @Nullable SharedCores sharedCores;

    /** A program with ranks on this host. */
    private record Prepared(
            AppSpec program,
            ProgramFile file,
            RankEnvironment environment,
            @Nullable ApptainerIsolation container,
            ProgramLook look) {}

    /** Checks all that can be checked without starting anything. */
    RankStarter(
            ProcessContext context,
            WorldSpec world,
            int host,
            List<Integer> ranks,
            String mark,
            Occupied occupied,
            Uplink uplink) {
        this.context = context;
        this.world = world;
        this.ranks = ranks;
        this.uplink = uplink;
        JobSpec job = world.job();
        this.size = job.size();
        this.hostName = job.hostName(host);
        List<Integer> order = job.placement().hostsInRankOrder();
        hosts = new RankIdentity.Hosts(
                order.indexOf(host), order.size(), nameForOthers(order.getFirst(), order.size()));
        boolean binds = job.binding().isRequested();
        for (int rank : ranks) {
            int index = job.programOf(rank);
            if (!programs.containsKey(index)) {
                AppSpec program = job.programs().get(index);
                var environment = new RankEnvironment(
                        context.environment(),
                        EnvForwarding.forAccount(
                                job.forwarded(), world.attributes().account(), EnvForwarding.ownAccount()),
                        program.variables(),
                        program.directory(),
                        mark);
                if (job.settings().backtrace()) {
                    BacktraceLibrary.addTo(environment, hostName);
                }
                var file = new ProgramFile(program, environment.shared(), hostName);
                ProgramLook look = ProgramLook.at(program, file.path(), environment.shared(), !hasTerminalsAnyway());
                binds |= job.binding().mayFitThreads(environment.shared());
                programs.put(
                        index,
                        new Prepared(
                                program,
                                file,
                                environment,
                                ApptainerIsolation.of(program.command(), look.script(), environment.shared()),
                                look));
            }
        }
        binding = binds && !ranks.isEmpty() ? bind(host, occupied) : null;
        if (binding != null) {
            binding.report(size, this::portsOf, this::notice);
        }
        slurmStep = setting(SlurmStep.JOB_ID).isEmpty() ? null : describeStep(host);
    }

    private boolean hasTerminalsAnyway() {
        return world.settings().output().terminals().forEveryStdout()
                || world.settings().charmrun();
    }

    private HostBinding bind(int host, Occupied ofOtherWorlds) {
        Function<Occupied, HostBinding> plan = occupied -> new HostBinding(
                world.job(),
                host,
                rank -> preparedFor(rank).environment().shared(),
                occupied,
                world.isSpawned(),
                this::notice);
        if (world.isSpawned() || !world.settings().sharesHosts()) {
            return plan.apply(ofOtherWorlds);
        }
        sharedCores = new SharedCores(context.environment());
        context.loop().onClose(sharedCores::close);
        return sharedCores.bind(ranks.size(), plan);
    }

    /** The ranks are gone, so other jobs may have their CPUs and GPUs. */
    void release() {
        if (sharedCores != null) {
            sharedCores.close();
        }
    }

    /** Neither localhost nor a pod's bare name leads there from another host. */
    private String nameForOthers(int host, int hostCount) {
        String name = world.job().hostName(host);
        boolean isPod = world.settings().launchMethod() == JobSettings.LaunchMethod.JOIN
                && host == world.job().launcherHost();
        return hostCount > 1 && (isPod || HostNames.isLoopback(name))
                ? world.attributes().hostName()
                : name;
    }

    private SlurmStep describeStep(int host) {
        JobSpec job = world.job();
        int[] rankCounts = new int[job.hosts().size()];
        for (int hostOfRank : job.placement().hostOfEachRank()) {
            rankCounts[hostOfRank]++;
        }
        // A spawned world may have no ranks on some of the job's hosts.
        var names = new ArrayList<String>();
        var counts = new ArrayList<Integer>();
        int position = 0;
        for (int other = 0; other < rankCounts.length; other++) {
            if (rankCounts[other] > 0) {
                position += other < host ? 1 : 0;
                names.add(job.hostName(other));
                counts.add(rankCounts[other]);
            }
        }
        Set<String> inherited =
                preparedFor(ranks.getFirst()).environment().shared().keySet();
        return new SlurmStep(inherited, HostRanges.shorten(names), counts, position, ranks);
    }

    List<HostSnapshot.Program> programs(IntFunction<String> containersSharedMemory) {
        var found = new ArrayList<HostSnapshot.Program>();
        programs.forEach((index, prepared) -> found.add(new HostSnapshot.Program(
                index,
                prepared.program().command(),
                prepared.file().path(),
                prepared.program().directory(),
                Map.copyOf(prepared.environment().shared()),
                containersSharedMemory.apply(index))));
        return found;
    }

    boolean runsOpenMpi(int rank) {
        return preparedFor(rank).look().runsOpenMpi();
    }

    boolean mayBeWrapper(int rank) {
        return !preparedFor(rank).look().linksMpi();
    }

    List<PmixWorld.Location> locations() {
        return binding == null ? List.of() : binding.locations();
    }

    void addShareOf(int localRank, Occupied occupied) {
        if (binding != null) {
            binding.addShareOf(localRank, occupied);
        }
    }

    private void notice(String text) {
        uplink.send(new Message.Notice(text));
    }

    /** The RDMA ports that a rank is kept to. None if its UCX has been given devices. */
    private List<String> portsOf(int localRank) {
        List<String> near = binding == null ? List.of() : binding.portsOf(localRank);
        return near.isEmpty()
                        || !settingsOf(preparedFor(ranks.get(localRank)))
                                .get(RankNetwork.UCX_DEVICES)
                                .isEmpty()
                ? List.of()
                : near;
    }

    private LibrarySettings settingsOf(Prepared prepared) {
        return settings.computeIfAbsent(prepared.program(), program -> {
            Map<String, String> shared = Map.copyOf(prepared.environment().shared());
            return new LibrarySettings(
                    "", shared, LinkedLibraries.mpiOf(prepared.file().path(), program.directory(), shared));
        });
    }

    /** The value that the host's first rank has for a variable, or empty. */
    String setting(String name) {
        return ranks.isEmpty()
                ? ""
                : preparedFor(ranks.getFirst()).environment().shared().getOrDefault(name, "");
    }

    /** Keeps the ranks to their GPUs' ports, and off the interfaces with these addresses, which other machines have too. */
    void chooseNetworks(List<Integer> twinAddresses) {
        if (ranks.isEmpty() || (twinAddresses.isEmpty() && world.job().binding().gpusPerRank() == 0)) {
            return;
        }
        RankNetwork network = RankNetwork.ofThisHost(world.job(), twinAddresses);
        for (int localRank = 0; localRank < ranks.size(); localRank++) {
            List<String> ports = portsOf(localRank);
            if (!ports.isEmpty()) {
                portVariables.put(
                        localRank, network.keepingUcxTo(ports, settingsOf(preparedFor(ranks.get(localRank)))));
            }
        }
        if (network.hasTwins()) {
            for (Prepared prepared : programs.values()) {
                prepared.environment().addShared(network.avoidingTwins(settingsOf(prepared)));
            }
            if (world.settings().verbose()) {
                notice("the ranks on " + hostName + " keep off " + network.describeTwins()
                        + ", as another host has that address too");
            }
        }
    }

    void meetAt(@Nullable Rendezvous rendezvous) {
        if (rendezvous != null) {
            programs.forEach((index, prepared) -> frameworks.put(
                    index,
                    new FrameworkVariables(
                            world.settings().framework(),
                            prepared.environment().shared(),
                            prepared.program().variables(),
                            rendezvous)));
        }
    }

    /** Returns the process id. {@code descriptors} become the rank's, from 0 on. */
    int start(
            int localRank, WorldWireup wireup, List<Integer> descriptors, boolean hasTerminal, Consumer<Exit> onExit) {
        int rank = ranks.get(localRank);
        Prepared prepared = preparedFor(rank);
        List<String> environment = environmentOf(localRank, prepared, wireup, hasTerminal);
        boolean charmrun = world.settings().charmrun();
        boolean wasFixed = charmrun && Personality.fixAddresses(world.settings().fixedAddresses());
        try {
            if (localRank == 0) {
                Descriptors.closeAllOnExec();
            }
            if (binding != null) {
                binding.enter(localRank);
            }
            return spawn(rank, environment, descriptors, onExit);
        } catch (Errno refusal) {
            throw prepared.file().explain(refusal);
        } finally {
            if (binding != null) {
                binding.leave();
            }
            if (charmrun) {
                Personality.fixAddresses(wasFixed);
            }
        }
    }

    private List<String> environmentOf(int localRank, Prepared prepared, WorldWireup wireup, boolean hasTerminal) {
        RankIdentity identity = identityOf(localRank);
        Map<String, String> startUp = wireup.variablesOf(identity.rank());
        startUp.putAll(portVariables.getOrDefault(localRank, Map.of()));
        if (!hasTerminal) {
            OpenMpiBuffering.addDefaults(startUp, prepared.environment().shared());
        }
        if (slurmStep != null) {
            startUp.putAll(slurmStep.variablesOf(localRank));
        }
        FrameworkVariables framework = frameworks.get(identity.program());
        if (framework != null) {
            int device = binding == null ? localRank : binding.deviceOf(localRank);
            startUp.putAll(
                    framework.ofRank(identity, device, world.job().binding().gpusPerRank()));
        }
        ApptainerIsolation container = prepared.container();
        List<String> entries = prepared.environment()
                .ofRank(
                        identity,
                        shared -> {
                            wireup.addSharedVariables(shared);
                            JobKeys.addTo(shared, world.id());
                            if (container != null) {
                                container.addShared(
                                        shared,
                                        container.hidesSharedMemory() ? wireup.sharedMemoryForContainers() : "");
                            }
                        },
                        startUp,
                        binding == null ? Map.of() : binding.variablesOf(localRank));
        if (container != null) {
            container.addCopies(entries, name -> !prepared.environment().isInherited(name));
        }
        return entries;
    }

    private int spawn(int rank, List<String> environment, List<Integer> descriptors, Consumer<Exit> onExit)
            throws Errno {
        Prepared prepared = preparedFor(rank);
        String path = prepared.file().path();
        List<String> command = prepared.program().command();
        ProcessAttributes inherited = world.attributes();
        var attributes = new RankAttributes(
                inherited.umask(),
                prepared.program().directory(),
                Map.of(
                        Rlimit.STACK,
                        inherited.stackLimit(),
                        Rlimit.CORE,
                        inherited.coreLimit(),
                        Rlimit.LOCKED_MEMORY,
                        inherited.lockedMemoryLimit()),
                world.settings().measured(),
                world.isInteractive(rank));
        try {
            return context.spawner().startRank(path, command, environment, descriptors, attributes, onExit);
        } catch (Errno refusal) {
            if (!prepared.file().isBareScript(refusal)) {
                throw refusal;
            }
            var viaShell = new ArrayList<>(List.of(SHELL, path));
            viaShell.addAll(command.subList(1, command.size()));
            return context.spawner().startRank(SHELL, viaShell, environment, descriptors, attributes, onExit);
        }
    }

    private RankIdentity identityOf(int localRank) {
        JobSpec job = world.job();
        int rank = ranks.get(localRank);
        return new RankIdentity(
                world.jobId(),
                hostName,
                rank,
                size,
                localRank,
                ranks.size(),
                job.programOf(rank),
                job.programs().size(),
                job.universeSize(),
                hosts);
    }

    private Prepared preparedFor(int rank) {
        return Objects.requireNonNull(programs.get(world.job().programOf(rank)));
    }
}
