package dev.jrun.launcher.net.protocol;

import dev.jrun.env.Rendezvous;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.protocol.Message.AddWorld;
import dev.jrun.launcher.net.protocol.Message.Answer;
import dev.jrun.launcher.net.protocol.Message.Bye;
import dev.jrun.launcher.net.protocol.Message.CleanUp;
import dev.jrun.launcher.net.protocol.Message.Credit;
import dev.jrun.launcher.net.protocol.Message.DropWorld;
import dev.jrun.launcher.net.protocol.Message.Ended;
import dev.jrun.launcher.net.protocol.Message.Failed;
import dev.jrun.launcher.net.protocol.Message.Fence;
import dev.jrun.launcher.net.protocol.Message.FenceResult;
import dev.jrun.launcher.net.protocol.Message.Input;
import dev.jrun.launcher.net.protocol.Message.InputTaken;
import dev.jrun.launcher.net.protocol.Message.LeftFences;
import dev.jrun.launcher.net.protocol.Message.Lost;
import dev.jrun.launcher.net.protocol.Message.Modex;
import dev.jrun.launcher.net.protocol.Message.Notice;
import dev.jrun.launcher.net.protocol.Message.Output;
import dev.jrun.launcher.net.protocol.Message.Prepare;
import dev.jrun.launcher.net.protocol.Message.PrepareFailed;
import dev.jrun.launcher.net.protocol.Message.Query;
import dev.jrun.launcher.net.protocol.Message.Reply;
import dev.jrun.launcher.net.protocol.Message.ReportMissingRank;
import dev.jrun.launcher.net.protocol.Message.Request;
import dev.jrun.launcher.net.protocol.Message.SendSignal;
import dev.jrun.launcher.net.protocol.Message.Signalled;
import dev.jrun.launcher.net.protocol.Message.Start;
import dev.jrun.launcher.net.protocol.Message.StateChanged;
import dev.jrun.launcher.net.protocol.Message.Suspend;
import dev.jrun.launcher.net.protocol.Message.Terminate;
import dev.jrun.launcher.net.protocol.Message.Unreachable;
import dev.jrun.launcher.net.protocol.Message.WireupProgress;
import dev.jrun.launcher.net.protocol.Message.WorldStateChanged;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Chunk.Stream;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.posix.libc.Signal;
import java.util.List;

/** The wire form of each message: a fixed tag, then the record's components in order. Change it only with {@link VersionBanner}'s version. */
public final class MessageCodec {
    private static final int PREPARE = 1;
    private static final int START = 2;
    private static final int SEND_SIGNAL = 3;
    private static final int SUSPEND = 4;
    private static final int TERMINATE = 5;
    private static final int CLEAN_UP = 6;
    private static final int INPUT = 7;
    private static final int CREDIT = 8;
    private static final int FENCE_RESULT = 9;
    private static final int REPORT_MISSING_RANK = 10;
    private static final int ADD_WORLD = 11;
    private static final int DROP_WORLD = 12;
    private static final int REPLY = 13;
    private static final int QUERY = 14;
    private static final int SURVEY = 15;
    private static final int PLANNED = 16;
    private static final int NOTIFICATION = 17;
    private static final int STATE_CHANGED = 32;
    private static final int UNREACHABLE = 33;
    private static final int FAILED = 34;
    private static final int LOST = 35;
    private static final int NOTICE = 36;
    private static final int ENDED = 37;
    private static final int WIREUP_PROGRESS = 38;
    private static final int OUTPUT = 39;
    private static final int INPUT_TAKEN = 40;
    private static final int FENCE = 41;
    private static final int BYE = 42;
    private static final int LEFT_FENCES = 43;
    private static final int WORLD_STATE_CHANGED = 44;
    private static final int PREPARE_FAILED = 45;
    private static final int REQUEST = 46;
    private static final int SIGNALLED = 47;
    private static final int ANSWER = 48;
    private static final int INPUT_CONSUMED = 49;
    private static final int HARDWARE = 50;
    private static final int SURVEY_OVER = 51;
    private static final int HOST_ADDRESSES = 52;
    private static final int RANK_DIED = 53;
    private static final int IDLE = 54;
    private static final int MODEX = 64;
    private static final int JSON_TEXT = 96;
    private static final int PIPED = 97;

    private static final int MAX_COPIED_BYTES = 16 << 10;

    private MessageCodec() {}

    /** One frame. Large output, and a large result of a fence, are pieces of their own and not copied. */
    public static List<byte[]> pieces(Message message) {
        if (message instanceof FenceResult m && m.bytes().length > MAX_COPIED_BYTES) {
            int length = m.bytes().length;
            return List.of(
                    new FrameWriter(FENCE_RESULT)
                            .text(m.fenceId())
                            .number(length)
                            .finishBefore(length),
                    m.bytes());
        }
        if (message instanceof Output m && m.chunk().length() > MAX_COPIED_BYTES) {
            Chunk chunk = m.chunk();
            int length = chunk.length();
            return List.of(
                    writeHead(new FrameWriter(OUTPUT), chunk).number(length).finishBefore(length), chunk.bytes());
        }
        return List.of(encode(message));
    }

    public static byte[] encode(Message message) {
        if (message instanceof Message.JsonText line) {
            return new FrameWriter(JSON_TEXT).text(line.text()).finish();
        }
        if (message instanceof Message.Piped piped) {
            return new FrameWriter(PIPED).number(piped.byteCount()).finish();
        }
        return (message instanceof Message.Up up ? writeUp(up) : writeDown((Message.Down) message)).finish();
    }

    private static FrameWriter writeDown(Message.Down message) {
        return switch (message) {
            case Credit m -> new FrameWriter(CREDIT).constant(m.stream()).number(m.amount());
            case Prepare m -> write(new FrameWriter(PREPARE), m);
            case Message.Survey m -> write(new FrameWriter(SURVEY), m.prepare());
            case Message.Planned m ->
                write(new FrameWriter(PLANNED), m.prepare()).numbers(m.surveyed());
            case AddWorld m -> LaunchCodec.write(new FrameWriter(ADD_WORLD), m.spec());
            case Start m -> write(new FrameWriter(START), m);
            case DropWorld m -> new FrameWriter(DROP_WORLD).number(m.world());
            case Reply m ->
                new FrameWriter(REPLY).number(m.host()).number(m.requestId()).optionalText(m.text());
            case Query m ->
                new FrameWriter(QUERY)
                        .number(m.host())
                        .number(m.requestId())
                        .text(m.name())
                        .bytes(m.payload())
                        .wide(m.limitMillis())
                        .flag(m.afterRanks());
            case SendSignal m ->
                new FrameWriter(SEND_SIGNAL).constant(m.signal()).flag(m.toGroups());
            case Suspend m -> new FrameWriter(SUSPEND).flag(m.suspended());
            case Terminate m ->
                new FrameWriter(TERMINATE)
                        .constant(m.signal())
                        .wide(m.graceMillis())
                        .flag(m.keepsAgents());
            case Message.Notification m ->
                new FrameWriter(NOTIFICATION).number(m.fromHost()).bytes(m.event());
            case CleanUp _ -> new FrameWriter(CLEAN_UP);
            case ReportMissingRank m ->
                new FrameWriter(REPORT_MISSING_RANK)
                        .number(m.world())
                        .number(m.rank())
                        .flag(m.charm());
            case Input m -> new FrameWriter(INPUT).bytes(m.bytes());
            case FenceResult m ->
                new FrameWriter(FENCE_RESULT).text(m.fenceId()).bytes(m.bytes());
            case Modex m -> writeUp(m);
        };
    }

    private static FrameWriter writeUp(Message.Up message) {
        return switch (message) {
            case Output m -> write(new FrameWriter(OUTPUT), m.chunk());
            case Answer m ->
                new FrameWriter(ANSWER)
                        .number(m.host())
                        .number(m.requestId())
                        .bytes(m.payload())
                        .text(m.fault());
            case StateChanged m ->
                new FrameWriter(STATE_CHANGED).number(m.host()).constant(m.stage());
            case WorldStateChanged m ->
                new FrameWriter(WORLD_STATE_CHANGED)
                        .number(m.world())
                        .number(m.host())
                        .constant(m.stage());
            case PrepareFailed m -> write(new FrameWriter(PREPARE_FAILED), m);
            case Request m ->
                RankRequestCodec.write(
                        new FrameWriter(REQUEST)
                                .number(m.host())
                                .number(m.requestId())
                                .number(m.world())
                                .number(m.rank()),
                        m.request());
            case Unreachable m -> write(new FrameWriter(UNREACHABLE).numbers(m.hosts()), m.failure());
            case Message.RankDied m ->
                write(new FrameWriter(RANK_DIED).number(m.host()).number(m.rank()), m.failure());
            case Failed m -> write(new FrameWriter(FAILED).number(m.host()), m.failure());
            case Signalled m -> new FrameWriter(SIGNALLED).number(m.host()).constant(m.signal());
            case Lost m -> write(new FrameWriter(LOST).numbers(m.hosts()).wide(m.unawareMillis()), m.failure());
            case Notice m -> new FrameWriter(NOTICE).text(m.text()).flag(m.essential());
            case Ended m -> new FrameWriter(ENDED).number(m.rankCount()).number(m.killedCount());
            case WireupProgress m ->
                new FrameWriter(WIREUP_PROGRESS)
                        .number(m.world())
                        .number(m.host())
                        .number(m.waitingStep())
                        .number(m.leftRank())
                        .number(m.leftStep())
                        .number(m.unjoinedCount())
                        .numbers(m.unjoined())
                        .flag(m.charm());
            case InputTaken m -> new FrameWriter(INPUT_TAKEN).wide(m.byteCount());
            case Message.InputConsumed m -> new FrameWriter(INPUT_CONSUMED).wide(m.byteCount());
            case Fence m ->
                new FrameWriter(FENCE)
                        .text(m.id())
                        .number(m.hostCount())
                        .number(m.arrived())
                        .bytes(m.bytes());
            case LeftFences _ -> new FrameWriter(LEFT_FENCES);
            case Message.Hardware m -> write(new FrameWriter(HARDWARE), m);
            case Message.HostAddresses m ->
                new FrameWriter(HOST_ADDRESSES).text(m.machine()).numbers(m.addresses());
            case Message.SurveyOver _ -> new FrameWriter(SURVEY_OVER);
            case Message.Idle _ -> new FrameWriter(IDLE);
            case Bye _ -> new FrameWriter(BYE);
            case Modex m ->
                new FrameWriter(MODEX)
                        .number(m.toHost())
                        .number(m.fromHost())
                        .number(m.requestId())
                        .flag(m.isAnswer())
                        .bytes(m.bytes());
        };
    }

    static Message decode(FrameReader in) throws FrameException {
        int tag = in.tag();
        Message message =
                switch (tag) {
                    case PREPARE -> readPrepare(in);
                    case SURVEY -> new Message.Survey(readPrepare(in));
                    case PLANNED -> new Message.Planned(readPrepare(in), in.numbers());
                    case HARDWARE -> readHardware(in);
                    case HOST_ADDRESSES -> new Message.HostAddresses(in.text(), in.numbers());
                    case SURVEY_OVER -> new Message.SurveyOver();
                    case ADD_WORLD -> new AddWorld(LaunchCodec.read(in));
                    case JSON_TEXT -> new Message.JsonText(in.text());
                    case PIPED -> new Message.Piped(in.number());
                    case START -> readStart(in);
                    case DROP_WORLD -> new DropWorld(in.number());
                    case REPLY -> new Reply(in.number(), in.number(), in.optionalText());
                    case QUERY -> new Query(in.number(), in.number(), in.text(), in.bytes(), in.wide(), in.flag());
                    case ANSWER -> new Answer(in.number(), in.number(), in.bytes(), in.text());
                    case SEND_SIGNAL -> new SendSignal(in.constant(Signal.values()), in.flag());
                    case SUSPEND -> new Suspend(in.flag());
                    case TERMINATE -> new Terminate(in.constant(Signal.values()), in.wide(), in.flag());
                    case CLEAN_UP -> new CleanUp();
                    case REPORT_MISSING_RANK -> new ReportMissingRank(in.number(), in.number(), in.flag());
                    case INPUT -> new Input(in.bytes());
                    case CREDIT -> new Credit(in.constant(Stream.values()), in.number());
                    case FENCE_RESULT -> new FenceResult(in.text(), in.bytes());
                    case STATE_CHANGED -> new StateChanged(in.number(), in.constant(HostState.values()));
                    case WORLD_STATE_CHANGED ->
                        new WorldStateChanged(in.number(), in.number(), in.constant(HostState.values()));
                    case PREPARE_FAILED -> new PrepareFailed(in.number(), in.number(), readFailure(in));
                    case REQUEST ->
                        new Request(in.number(), in.number(), in.number(), in.number(), RankRequestCodec.read(in));
                    case UNREACHABLE -> new Unreachable(in.numbers(), readFailure(in));
                    case NOTIFICATION -> new Message.Notification(in.number(), in.bytes());
                    case RANK_DIED -> new Message.RankDied(in.number(), in.number(), readFailure(in));
                    case FAILED -> new Failed(in.number(), readFailure(in));
                    case SIGNALLED -> new Signalled(in.number(), in.constant(Signal.values()));
                    case LOST -> new Lost(in.numbers(), in.wide(), readFailure(in));
                    case NOTICE -> new Notice(in.text(), in.flag());
                    case ENDED -> new Ended(in.number(), in.number());
                    case WIREUP_PROGRESS ->
                        new WireupProgress(
                                in.number(),
                                in.number(),
                                in.number(),
                                in.number(),
                                in.number(),
                                in.number(),
                                in.numbers(),
                                in.flag());
                    case OUTPUT -> new Output(readChunk(in));
                    case INPUT_TAKEN -> new InputTaken(in.wide());
                    case INPUT_CONSUMED -> new Message.InputConsumed(in.wide());
                    case FENCE -> new Fence(in.text(), in.number(), in.number(), in.bytes());
                    case LEFT_FENCES -> new LeftFences();
                    case IDLE -> new Message.Idle();
                    case BYE -> new Bye();
                    case MODEX -> new Modex(in.number(), in.number(), in.number(), in.flag(), in.bytes());
                    default -> throw new FrameException("a frame has the unknown tag " + tag);
                };
        in.end();
        return message;
    }

    private static FrameWriter write(FrameWriter out, Prepare prepare) {
        return LaunchCodec.write(out, prepare.spec())
                .numbers(prepare.hosts())
                .texts(prepare.contacts())
                .number(prepare.window());
    }

    private static FrameWriter write(FrameWriter out, Start start) {
        Rendezvous rendezvous = start.rendezvous();
        out.number(start.world()).numbers(start.twinAddresses()).flag(rendezvous != null);
        return rendezvous == null ? out : out.text(rendezvous.address()).number(rendezvous.port());
    }

    private static Start readStart(FrameReader in) throws FrameException {
        return new Start(in.number(), in.numbers(), in.flag() ? new Rendezvous(in.text(), in.number()) : null);
    }

    private static Prepare readPrepare(FrameReader in) throws FrameException {
        return new Prepare(LaunchCodec.read(in), in.numbers(), in.texts(), in.number());
    }

    private static FrameWriter write(FrameWriter out, Message.Hardware hardware) {
        HardwareReport report = hardware.report();
        out.number(hardware.host()).flag(report != null);
        if (report != null) {
            out.texts(report.topology()).number(report.gpuCount());
        }
        return out.number(hardware.sameAs());
    }

    private static Message.Hardware readHardware(FrameReader in) throws FrameException {
        return new Message.Hardware(
                in.number(), in.flag() ? new HardwareReport(in.texts(), in.number()) : null, in.number());
    }

    /** The bytes go last, where {@link FrameWriter} can fit them exactly. */
    private static FrameWriter write(FrameWriter out, Chunk chunk) {
        return writeHead(out, chunk).bytes(chunk.bytes());
    }

    private static FrameWriter writeHead(FrameWriter out, Chunk chunk) {
        return out.constant(chunk.end()).number(chunk.rank()).constant(chunk.stream());
    }

    private static Chunk readChunk(FrameReader in) throws FrameException {
        Chunk.End end = in.constant(Chunk.End.values());
        return new Chunk(in.number(), in.constant(Stream.values()), in.bytes(), end);
    }

    private static FrameWriter write(FrameWriter out, PrepareFailed failed) {
        return write(out.number(failed.world()).number(failed.host()), failed.failure());
    }

    private static FrameWriter write(FrameWriter out, Failure failure) {
        out.number(failure.status()).text(failure.message()).texts(failure.lastLines());
        return out.text(failure.hint())
                .text(failure.rank())
                .flag(failure.survivable())
                .flag(failure.secondary())
                .texts(failure.stdoutLines());
    }

    private static Failure readFailure(FrameReader in) throws FrameException {
        return new Failure(in.number(), in.text(), in.texts(), in.text(), in.text(), in.flag(), in.flag(), in.texts());
    }
}
