package dev.jrun.launcher;

import dev.jrun.launcher.agent.plugin.AgentPlugins;
import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.control.inspect.CrashQuery;
import dev.jrun.launcher.control.inspect.StacksQuery;
import dev.jrun.launcher.control.load.LoadQuery;
import dev.jrun.launcher.control.load.RankUsageQuery;
import dev.jrun.launcher.control.rendezvous.RendezvousQuery;
import dev.jrun.launcher.control.restart.HostCheckQuery;
import dev.jrun.launcher.control.terminal.DebugQuery;
import dev.jrun.launcher.control.terminal.ResizeQuery;
import dev.jrun.launcher.diag.cause.RankZeroErrorQuery;
import dev.jrun.launcher.diag.cause.SuspectsQuery;
import dev.jrun.launcher.diag.doctor.ClockQuery;
import dev.jrun.launcher.diag.doctor.HostFactsQuery;
import dev.jrun.launcher.diag.explain.KnownErrorsQuery;
import dev.jrun.launcher.diag.explain.PeerFault;
import dev.jrun.launcher.diag.record.LoadedFilesQuery;
import dev.jrun.launcher.diag.record.ManifestQuery;
import dev.jrun.launcher.diag.record.ResourceUsageQuery;
import dev.jrun.launcher.diag.watch.StartupTimesQuery;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.ring.admin.StartMemberQuery;

/** The agent's halves of all plug-ins. A launch that asks no query loads none of their classes. */
final class BuiltInPlugins extends AgentPlugins {
    @Override
    protected HostQuery<?> query(String name, FrameReader in) throws FrameException {
        return Queries.read(name, in);
    }

    @Override
    protected boolean showsPeerFault(String output) {
        return PeerFault.shownBy(output) != PeerFault.NONE;
    }

    /** A class of its own, since the JVM's verifier would otherwise load {@link HostQuery} in every launch. */
    private static final class Queries {
        /** Each case returns by itself, since verifying a switch expression would load every query's class. */
        @SuppressWarnings("StatementSwitchToExpressionSwitch")
        static HostQuery<?> read(String name, FrameReader in) throws FrameException {
            switch (name) {
                case KnownErrorsQuery.NAME:
                    return KnownErrorsQuery.read(in);
                case StacksQuery.NAME:
                    return new StacksQuery();
                case CrashQuery.NAME:
                    return new CrashQuery(in.text());
                case RankZeroErrorQuery.NAME:
                    return new RankZeroErrorQuery();
                case SuspectsQuery.NAME:
                    return new SuspectsQuery();
                case HostCheckQuery.NAME:
                    return new HostCheckQuery(in.texts(), in.wide());
                case RankUsageQuery.NAME:
                    return new RankUsageQuery(in.wide());
                case LoadQuery.NAME:
                    return new LoadQuery(in.flag());
                case DebugQuery.NAME:
                    return DebugQuery.read(in);
                case ResizeQuery.NAME:
                    return new ResizeQuery(in.number(), in.number());
                case HostFactsQuery.NAME:
                    return HostFactsQuery.read(in);
                case ClockQuery.NAME:
                    return new ClockQuery();
                case ManifestQuery.NAME:
                    return new ManifestQuery();
                case LoadedFilesQuery.NAME:
                    return new LoadedFilesQuery();
                case ResourceUsageQuery.NAME:
                    return ResourceUsageQuery.read(in);
                case StartupTimesQuery.NAME:
                    return new StartupTimesQuery();
                case RendezvousQuery.NAME:
                    return new RendezvousQuery(in.numbers());
                case StartMemberQuery.NAME:
                    return StartMemberQuery.read(in);
                default:
                    throw new FrameException("its jrun has no plug-in for the query " + name);
            }
        }
    }
}
