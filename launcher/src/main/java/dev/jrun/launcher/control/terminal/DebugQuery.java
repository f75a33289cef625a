package dev.jrun.launcher.control.terminal;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.JsonQuery;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.posix.libc.Terminals;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of jrun debug, for the host of its rank. The command and the job keep no stream between them, so that a step can take
 * any way that a request can.
 *
 * @param session chosen by the command
 * @param keys what the user has typed
 * @param rows of the user's terminal, or 0
 * @param arguments with START, the value of TERM and then further arguments for gdb
 */
public record DebugQuery(
        Step step, String session, int rank, String keys, int rows, int columns, List<String> arguments)
        implements JsonQuery<DebugQuery.Output> {
    public static final String NAME = "debug";

    public enum Step {
        START,
        /** Waits a while for output. */
        READ,
        TYPE,
        HANG_UP
    }

    /** {@code status} is gdb's, once it has ended and this is its last output. */
    public record Output(String text, @Nullable Integer status) {}

    public static DebugQuery read(FrameReader in) throws FrameException {
        return new DebugQuery(
                in.constant(Step.values()), in.text(), in.number(), in.text(), in.number(), in.number(), in.texts());
    }

    @Override
    public void write(FrameWriter out) {
        out.constant(step)
                .text(session)
                .number(rank)
                .text(keys)
                .number(rows)
                .number(columns)
                .texts(arguments);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Class<Output> replyType() {
        return Output.class;
    }

    @Override
    public Output answer(HostSnapshot host) throws IOException {
        return step == Step.START ? DebugSession.start(this, host) : DebugSession.exchange(this);
    }

    Terminals.Size size() {
        return new Terminals.Size(rows, columns);
    }
}
