package dev.jrun.launcher.net.protocol;

import dev.jrun.env.Framework;
import dev.jrun.launcher.base.process.ProcessAttributes;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.Binding;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSettings.LaunchMethod;
import dev.jrun.launcher.plan.job.JobSettings.RankRange;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.job.Placement;
import dev.jrun.launcher.plan.job.Placement.Sweep;
import dev.jrun.launcher.plan.job.PreloadedFile;
import dev.jrun.launcher.plan.job.SpawnInfo;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Terminals;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The wire form of a {@link WorldSpec}: each record's components, in order. */
final class LaunchCodec {
    private LaunchCodec() {}

    static FrameWriter write(FrameWriter out, WorldSpec world) {
        write(out.text(world.id()), world.job());
        write(out, world.attributes());
        SpawnInfo spawnInfo = world.spawnInfo();
        out.number(spawnInfo.world())
                .number(spawnInfo.parentWorld())
                .number(spawnInfo.parentRank())
                .number(spawnInfo.firstSerial());
        return out.variables(spawnInfo.initialValues()).flag(spawnInfo.awaited());
    }

    static WorldSpec read(FrameReader in) throws FrameException {
        return new WorldSpec(
                in.text(),
                readJob(in),
                readAttributes(in),
                new SpawnInfo(in.number(), in.number(), in.number(), in.number(), in.variables(), in.flag()));
    }

    private static void write(FrameWriter out, JobSpec job) {
        HostCodec.writeHosts(out, job.hosts());
        HostCodec.writeHosts(out, job.spareHosts());
        HostCodec.writeSlots(out, job.slots());
        out.number(job.universeSize());
        out.number(job.launcherHost()).number(job.placement().sweeps().size());
        for (Sweep sweep : job.placement().sweeps()) {
            out.number(sweep.firstHost()).number(sweep.hostCount());
            out.number(sweep.ranksEach()).number(sweep.repeats());
        }
        BindingCodec.write(out, job.binding());
        out.number(job.programs().size());
        for (AppSpec program : job.programs()) {
            out.number(program.rankCount()).texts(program.command());
            out.text(program.directory()).variables(program.variables());
            out.texts(program.searchPath()).number(program.preloaded().size());
            for (PreloadedFile file : program.preloaded()) {
                out.text(file.name()).bytes(file.content()).flag(file.isProgram());
            }
        }
        write(out.variables(job.forwarded()), job.settings());
    }

    private static JobSpec readJob(FrameReader in) throws FrameException {
        List<Host> hosts = HostCodec.readHosts(in);
        List<Host> spareHosts = HostCodec.readHosts(in);
        List<Integer> slots = HostCodec.readSlots(in, hosts.size() + spareHosts.size());
        int universeSize = in.number();
        int launcherHost = in.number();
        var sweeps = new ArrayList<Sweep>();
        for (int left = in.count(); left > 0; left--) {
            sweeps.add(new Sweep(in.number(), in.number(), in.number(), in.number()));
        }
        Binding binding = BindingCodec.read(in);
        var programs = new ArrayList<AppSpec>();
        for (int left = in.count(); left > 0; left--) {
            programs.add(new AppSpec(
                    in.number(), in.texts(), in.text(), in.variables(), in.texts(), Map.of(), readPreloaded(in)));
        }
        return new JobSpec(
                hosts,
                spareHosts,
                slots,
                universeSize,
                launcherHost,
                new Placement(sweeps),
                binding,
                programs,
                in.variables(),
                readSettings(in));
    }

    private static List<PreloadedFile> readPreloaded(FrameReader in) throws FrameException {
        var files = new ArrayList<PreloadedFile>();
        for (int left = in.count(); left > 0; left--) {
            files.add(new PreloadedFile(in.text(), in.bytes(), in.flag()));
        }
        return files;
    }

    private static void write(FrameWriter out, JobSettings settings) {
        out.constant(settings.launchMethod())
                .text(settings.scheduler())
                .number(settings.remoteShells().size());
        for (List<String> shell : settings.remoteShells()) {
            out.texts(shell);
        }
        out.text(settings.ports().device())
                .number(settings.ports().first())
                .number(settings.ports().last());
        out.text(settings.fabric())
                .number(settings.fanout())
                .flag(settings.verbose())
                .flag(settings.reportsExits());
        out.flag(settings.keepGoing())
                .flag(settings.faultTolerant())
                .flag(settings.charmrun())
                .flag(settings.fixedAddresses())
                .flag(settings.backtrace())
                .flag(settings.measured())
                .flag(settings.sharesHosts());
        out.constant(settings.framework()).number(settings.umask());
        write(out, settings.stdinRanks());
        out.wide(settings.graceMillis()).wide(settings.timeoutMillis());
        out.wide(settings.startTimeoutMillis()).wide(settings.lostAfterMillis());
        OutputStyle style = settings.output();
        out.text(style.label()).flag(style.timestamps()).flag(style.merged());
        out.text(style.stdoutFile()).text(style.stderrFile());
        out.flag(style.shownToo()).text(style.directory());
        out.flag(style.terminals().forEveryStdout()).number(style.terminals().interactiveRank());
        out.flag(style.selection().folded());
        write(out, style.selection().ranks());
    }

    private static JobSettings readSettings(FrameReader in) throws FrameException {
        return new JobSettings(
                in.constant(LaunchMethod.values()),
                in.text(),
                readRemoteShells(in),
                new JobSettings.Ports(in.text(), in.number(), in.number()),
                in.text(),
                in.number(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.constant(Framework.values()),
                in.number(),
                readRankRanges(in),
                in.wide(),
                in.wide(),
                in.wide(),
                in.wide(),
                new OutputStyle(
                        in.text(),
                        in.flag(),
                        in.flag(),
                        in.text(),
                        in.text(),
                        in.flag(),
                        in.text(),
                        new OutputStyle.RankTerminals(in.flag(), in.number()),
                        new OutputStyle.Selection(in.flag(), readRankRanges(in))));
    }

    private static List<List<String>> readRemoteShells(FrameReader in) throws FrameException {
        var shells = new ArrayList<List<String>>();
        for (int left = in.count(); left > 0; left--) {
            shells.add(in.texts());
        }
        return shells;
    }

    private static void write(FrameWriter out, List<RankRange> ranges) {
        out.number(ranges.size());
        for (RankRange range : ranges) {
            out.number(range.first()).number(range.last());
        }
    }

    private static List<RankRange> readRankRanges(FrameReader in) throws FrameException {
        var ranges = new ArrayList<RankRange>();
        for (int left = in.count(); left > 0; left--) {
            ranges.add(new RankRange(in.number(), in.number()));
        }
        return ranges;
    }

    private static void write(FrameWriter out, ProcessAttributes attributes) {
        out.number(attributes.umask()).wide(attributes.stackLimit());
        out.wide(attributes.coreLimit()).wide(attributes.lockedMemoryLimit());
        Terminals.Size terminal = attributes.terminal();
        out.flag(terminal != null);
        if (terminal != null) {
            out.number(terminal.rows()).number(terminal.columns());
        }
        out.flag(attributes.oneOutputFile()).text(attributes.account()).text(attributes.hostName());
    }

    private static ProcessAttributes readAttributes(FrameReader in) throws FrameException {
        return new ProcessAttributes(
                in.number(),
                in.wide(),
                in.wide(),
                in.wide(),
                in.flag() ? new Terminals.Size(in.number(), in.number()) : null,
                in.flag(),
                in.text(),
                in.text());
    }
}
