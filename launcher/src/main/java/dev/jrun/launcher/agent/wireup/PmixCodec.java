package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.agent.wireup.PmixMessage.Aborted;
import dev.jrun.launcher.agent.wireup.PmixMessage.Add;
import dev.jrun.launcher.agent.wireup.PmixMessage.Answer;
import dev.jrun.launcher.agent.wireup.PmixMessage.Ask;
import dev.jrun.launcher.agent.wireup.PmixMessage.Begin;
import dev.jrun.launcher.agent.wireup.PmixMessage.Done;
import dev.jrun.launcher.agent.wireup.PmixMessage.Event;
import dev.jrun.launcher.agent.wireup.PmixMessage.Failed;
import dev.jrun.launcher.agent.wireup.PmixMessage.Fence;
import dev.jrun.launcher.agent.wireup.PmixMessage.Finish;
import dev.jrun.launcher.agent.wireup.PmixMessage.Finished;
import dev.jrun.launcher.agent.wireup.PmixMessage.MadeFile;
import dev.jrun.launcher.agent.wireup.PmixMessage.Order;
import dev.jrun.launcher.agent.wireup.PmixMessage.Printed;
import dev.jrun.launcher.agent.wireup.PmixMessage.Question;
import dev.jrun.launcher.agent.wireup.PmixMessage.Refused;
import dev.jrun.launcher.agent.wireup.PmixMessage.Remove;
import dev.jrun.launcher.agent.wireup.PmixMessage.Reply;
import dev.jrun.launcher.agent.wireup.PmixMessage.Request;
import dev.jrun.launcher.agent.wireup.PmixMessage.Step;
import dev.jrun.launcher.agent.wireup.PmixMessage.Stepped;
import dev.jrun.launcher.net.protocol.FrameDecoder;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.launcher.net.protocol.RankRequestCodec;
import dev.jrun.pmi.World;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.pmi.libpmix.PmixWorld;
import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The wire form of a {@link PmixMessage}: a link's frame, with a fixed tag and then the record's components in order. */
public final class PmixCodec {
    private static final int BEGIN = 1;
    private static final int ADD = 2;
    private static final int REMOVE = 3;
    private static final int QUESTION = 4;
    private static final int REPLY = 5;
    private static final int FINISH = 6;
    private static final int ANSWER = 7;
    private static final int DELIVER = 8;
    private static final int DONE = 32;
    private static final int REFUSED = 33;
    private static final int FINISHED = 34;
    private static final int STEPPED = 35;
    private static final int ABORTED = 36;
    private static final int PRINTED = 37;
    private static final int MADE_FILE = 38;
    private static final int FAILED = 39;
    private static final int FENCE = 40;
    private static final int ASK = 41;
    private static final int REQUEST = 42;

    private final FrameDecoder frames = new FrameDecoder();

    /** Takes the other side's bytes, in any pieces. */
    public void add(byte[] bytes) {
        frames.add(bytes);
    }

    /** Null until a whole one has arrived. */
    public @Nullable Order nextOrder() throws FrameException {
        FrameReader in = frames.nextFrame();
        return in == null ? null : readOrder(in);
    }

    /** Null until a whole one has arrived. */
    public @Nullable Event nextEvent() throws FrameException {
        FrameReader in = frames.nextFrame();
        return in == null ? null : readEvent(in);
    }

    public static byte[] encodeOrder(Order message) {
        FrameWriter out =
                switch (message) {
                    case Begin m ->
                        write(
                                new FrameWriter(BEGIN)
                                        .texts(m.libraries().candidates())
                                        .texts(m.libraries().ofRank())
                                        .text(m.libraries().stores())
                                        .text(m.directory())
                                        .text(m.socketDirectory()),
                                m.world());
                    case Add m -> write(new FrameWriter(ADD), m.world());
                    case Remove m -> new FrameWriter(REMOVE).text(m.world());
                    case Question m ->
                        new FrameWriter(QUESTION).number(m.requestId()).bytes(m.bytes());
                    case Reply m -> new FrameWriter(REPLY).number(m.requestId()).optionalText(m.text());
                    case PmixMessage.Deliver m -> new FrameWriter(DELIVER).bytes(m.event());
                    case Finish _ -> new FrameWriter(FINISH);
                    case Answer m ->
                        new FrameWriter(ANSWER).number(m.requestId()).bytes(m.bytes());
                };
        return out.finish();
    }

    public static byte[] encodeEvent(Event event) {
        FrameWriter out =
                switch (event) {
                    case Answer m ->
                        new FrameWriter(ANSWER).number(m.requestId()).bytes(m.bytes());
                    case Done m ->
                        new FrameWriter(DONE)
                                .text(m.contact().socketPath())
                                .text(m.contact().version())
                                .variables(m.contact().storeVariables());
                    case Refused m -> new FrameWriter(REFUSED).text(m.reason());
                    case Finished m -> new FrameWriter(FINISHED).flag(m.reusable());
                    case Stepped m ->
                        new FrameWriter(STEPPED)
                                .text(m.world())
                                .number(m.rank())
                                .constant(m.step());
                    case Aborted m ->
                        new FrameWriter(ABORTED)
                                .text(m.world())
                                .number(m.rank())
                                .number(m.code())
                                .text(m.message());
                    case Printed m ->
                        new FrameWriter(PRINTED)
                                .text(m.world())
                                .number(m.rank())
                                .bytes(m.text());
                    case MadeFile m ->
                        new FrameWriter(MADE_FILE).text(m.world()).text(m.path());
                    case Failed m ->
                        new FrameWriter(FAILED)
                                .text(m.world())
                                .number(m.rank())
                                .text(m.message())
                                .text(m.hint());
                    case Fence m ->
                        new FrameWriter(FENCE)
                                .number(m.requestId())
                                .text(m.id())
                                .number(m.hostCount())
                                .bytes(m.contribution());
                    case Ask m ->
                        new FrameWriter(ASK)
                                .number(m.requestId())
                                .number(m.host())
                                .bytes(m.question());
                    case Request m ->
                        RankRequestCodec.write(
                                new FrameWriter(REQUEST)
                                        .number(m.requestId())
                                        .text(m.world())
                                        .number(m.rank()),
                                m.rankRequest());
                };
        return out.finish();
    }

    private static Order readOrder(FrameReader in) throws FrameException {
        Order message =
                switch (in.tag()) {
                    case BEGIN ->
                        new Begin(
                                new PmixServer.Libraries(in.texts(), in.texts(), in.text()),
                                in.text(),
                                in.text(),
                                readPmixWorld(in));
                    case ADD -> new Add(readPmixWorld(in));
                    case REMOVE -> new Remove(in.text());
                    case QUESTION -> new Question(in.number(), in.bytes());
                    case REPLY -> new Reply(in.number(), in.optionalText());
                    case DELIVER -> new PmixMessage.Deliver(in.bytes());
                    case FINISH -> new Finish();
                    case ANSWER -> new Answer(in.number(), in.bytes());
                    default -> throw new FrameException("a frame holds an unknown order");
                };
        in.end();
        return message;
    }

    private static Event readEvent(FrameReader in) throws FrameException {
        Event event =
                switch (in.tag()) {
                    case ANSWER -> new Answer(in.number(), in.bytes());
                    case DONE -> new Done(new PmixServer.Contact(in.text(), in.text(), in.variables()));
                    case REFUSED -> new Refused(in.text());
                    case FINISHED -> new Finished(in.flag());
                    case STEPPED -> new Stepped(in.text(), in.number(), in.constant(Step.values()));
                    case ABORTED -> new Aborted(in.text(), in.number(), in.number(), in.text());
                    case PRINTED -> new Printed(in.text(), in.number(), in.bytes());
                    case MADE_FILE -> new MadeFile(in.text(), in.text());
                    case FAILED -> new Failed(in.text(), in.number(), in.text(), in.text());
                    case FENCE -> new Fence(in.number(), in.text(), in.number(), in.bytes());
                    case ASK -> new Ask(in.number(), in.number(), in.bytes());
                    case REQUEST -> new Request(in.number(), in.text(), in.number(), RankRequestCodec.read(in));
                    default -> throw new FrameException("a frame holds an unknown event");
                };
        in.end();
        return event;
    }

    private static FrameWriter write(FrameWriter out, PmixWorld described) {
        write(out, described.world())
                .text(described.topologyFile())
                .number(described.firstGlobalRank())
                .number(described.spawnerRank())
                .flag(described.faultTolerant());
        out.number(described.programs().size());
        described.programs().forEach(program -> out.texts(program.command()).text(program.directory()));
        out.number(described.locations().size());
        described
                .locations()
                .forEach(location ->
                        out.text(location.cpus()).text(location.locality()).number(location.packageRank()));
        return out;
    }

    private static PmixWorld readPmixWorld(FrameReader in) throws FrameException {
        var programs = new ArrayList<PmixWorld.Program>();
        var locations = new ArrayList<PmixWorld.Location>();
        var described =
                new PmixWorld(readWorld(in), in.text(), in.number(), in.number(), in.flag(), programs, locations);
        for (int left = in.count(); left > 0; left--) {
            programs.add(new PmixWorld.Program(in.texts(), in.text()));
        }
        for (int left = in.count(); left > 0; left--) {
            locations.add(new PmixWorld.Location(in.text(), in.text(), in.number()));
        }
        return described;
    }

    private static FrameWriter write(FrameWriter out, World world) {
        return out.text(world.name())
                .texts(world.hostNames())
                .numbers(Arrays.stream(world.hostOfRank()).boxed().toList())
                .numbers(world.programSizes())
                .number(world.universeSize())
                .number(world.localHost())
                .flag(world.oversubscribed())
                .text(world.spawner())
                .variables(world.initialValues());
    }

    private static World readWorld(FrameReader in) throws FrameException {
        return new World(
                in.text(),
                in.texts(),
                in.numbers().stream().mapToInt(Integer::intValue).toArray(),
                in.numbers(),
                in.number(),
                in.number(),
                in.flag(),
                in.text(),
                in.variables());
    }
}
