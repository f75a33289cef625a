package dev.jrun.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.agent.plugin.AgentPlugins;
import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.control.inspect.StacksQuery;
import dev.jrun.launcher.control.load.LoadQuery;
import dev.jrun.launcher.control.load.RankUsageQuery;
import dev.jrun.launcher.control.terminal.ResizeQuery;
import dev.jrun.launcher.diag.doctor.ClockQuery;
import dev.jrun.launcher.diag.doctor.HostFactsQuery;
import dev.jrun.launcher.diag.explain.CheckResult;
import dev.jrun.launcher.diag.explain.ErrorMatch;
import dev.jrun.launcher.diag.explain.FailureKind;
import dev.jrun.launcher.diag.explain.KnownErrorsQuery;
import dev.jrun.launcher.diag.record.LoadedFilesQuery;
import dev.jrun.launcher.diag.record.ManifestQuery;
import dev.jrun.launcher.diag.record.ResourceUsageQuery;
import dev.jrun.launcher.diag.watch.StartupTimesQuery;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.launcher.ring.admin.StartMemberQuery;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class BuiltInPluginsTest {
    @BeforeAll
    static void install() {
        AgentPlugins.install(new BuiltInPlugins());
    }

    @Test
    void agentGetsTheQueryThatTheCoordinatorMade() throws FrameException {
        for (HostQuery<?> query : List.of(
                new KnownErrorsQuery(FailureKind.TIMEOUT, "why", List.of("a", "b")),
                new StacksQuery(),
                new RankUsageQuery(200),
                new LoadQuery(true),
                new ResizeQuery(24, 80),
                new HostFactsQuery(true, false, List.of("./a.out"), List.of("n1")),
                new ClockQuery(),
                new ManifestQuery(),
                new LoadedFilesQuery(),
                new ResourceUsageQuery(7, List.of("/lib/a.so")),
                new StartupTimesQuery(),
                new StartMemberQuery("{}", "pbs-7"))) {
            var fields = new FrameWriter();
            query.write(fields);
            assertThat(AgentPlugins.readQuery(query.name(), new FrameReader(fields.payload())))
                    .isEqualTo(query);
        }
    }

    @Test
    void unknownQueryIsRefusedByName() {
        assertThatThrownBy(() -> AgentPlugins.readQuery("weather", new FrameReader(new byte[0])))
                .isInstanceOf(FrameException.class)
                .hasMessageContaining("weather");
    }

    @Test
    void knownErrorsComeBackWhole() throws FrameException {
        var query = new KnownErrorsQuery(FailureKind.RANK_FAILED, "", List.of());
        var matches = List.of(
                new ErrorMatch("a", 2, ErrorMatch.Standing.FIRST, "rank 1 on n1", "x", 9, CheckResult.against("y")),
                new ErrorMatch("", 1, ErrorMatch.Standing.FAILED, "rank 2 on n1", "", 0, CheckResult.NONE));
        var reply = new FrameWriter();
        query.writeReply(matches, reply);

        assertThat(query.readReply(new FrameReader(reply.payload()))).isEqualTo(matches);
    }
}
