package dev.jrun.pmi.charm;

import dev.jrun.pmi.RecordingListener;
import dev.jrun.pmi.World;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A server on each host, with fences between them and a connected rank for each number. Host h is at 10.0.0.h. */
final class Hosts extends RecordingListener {
    final List<Rank> ranks = new ArrayList<>();

    private final int hostCount;
    private final Map<String, List<Exchange>> fences = new HashMap<>();

    static final class Rank implements CharmConnection.Peer {
        CharmConnection connection;
        Integer exitCode;
        boolean needsInput;
        private final ByteArrayOutputStream heard = new ByteArrayOutputStream();

        @Override
        public void send(byte[] bytes) {
            heard.writeBytes(bytes);
        }

        @Override
        public void dismiss(int code) {
            exitCode = code;
        }

        @Override
        public void needInput() {
            needsInput = true;
        }

        void say(String type, String payloadHex) {
            connection.received(HexFormat.of().parseHex(message(type, payloadHex)));
        }

        void sayText(String type, String text) {
            connection.received(Frames.ofText(type, text));
        }

        /** All that it was sent since the last call, in hexadecimal. */
        String heard() {
            String hex = HexFormat.of().formatHex(heard.toByteArray());
            heard.reset();
            return hex;
        }
    }

    Hosts(int workersEach, int... hostOfRank) {
        hostCount = Arrays.stream(hostOfRank).max().orElseThrow() + 1;
        List<String> names =
                IntStream.range(0, hostCount).mapToObj(h -> "h" + h).toList();
        var servers = new ArrayList<CharmServer>();
        for (int host = 0; host < hostCount; host++) {
            var world = new World("job", names, hostOfRank, List.of(hostOfRank.length), 1, host, false, "", Map.of());
            servers.add(new CharmServer(world, this, new byte[] {(byte) host}, its -> new byte[] {10, 0, 0, its[0]}));
        }
        for (int number = 0; number < hostOfRank.length; number++) {
            var rank = new Rank();
            rank.connection = servers.get(hostOfRank[number]).connect(number, workersEach, rank);
            ranks.add(rank);
        }
        events.clear();
    }

    static String message(String type, String payloadHex) {
        String payload = payloadHex.replace(" ", "");
        return HexFormat.of()
                        .formatHex(Frames.begin(type, payload.length() / 2, 0).array())
                + payload;
    }

    static String ints(int... values) {
        return String.join(
                "", Arrays.stream(values).mapToObj(HexFormat.of()::toHexDigits).toList());
    }

    @Override
    public void fence(String id, int count, byte[] contribution, Consumer<byte[]> released) {
        List<Exchange> parts = fences.computeIfAbsent(id, _ -> new ArrayList<>());
        parts.addFirst(new Exchange(contribution, released));
        if (parts.size() == hostCount) {
            fences.remove(id);
            var joined = new ByteArrayOutputStream();
            parts.forEach(part -> joined.writeBytes(part.sent()));
            parts.forEach(part -> part.reply().accept(joined.toByteArray()));
        }
    }
}
