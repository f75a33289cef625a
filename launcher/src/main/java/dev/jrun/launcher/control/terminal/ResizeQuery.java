package dev.jrun.launcher.control.terminal;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.TextsQuery;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.posix.libc.Terminals;
import java.io.IOException;
import java.util.List;

/** Gives the terminal of the --pty rank a new size. */
public record ResizeQuery(int rows, int columns) implements TextsQuery {
    public static final String NAME = "resize";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void write(FrameWriter out) {
        out.number(rows).number(columns);
    }

    @Override
    public List<String> answer(HostSnapshot host) throws IOException {
        for (HostSnapshot.Rank rank : host.ranks()) {
            if (rank.running() && rank.world() == 0 && host.spec().isInteractive(rank.number())) {
                Terminals.resize("/proc/" + rank.pid() + "/fd/0", new Terminals.Size(rows, columns));
            }
        }
        return List.of();
    }
}
