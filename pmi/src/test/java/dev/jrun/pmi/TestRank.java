package dev.jrun.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** A rank that speaks raw PMI. */
final class TestRank {
    private final StringBuilder replies = new StringBuilder();
    private final PmiConnection connection;

    TestRank(PmiServer server, int rank) {
        connection = server.connect(rank, bytes -> replies.append(new String(bytes, ISO_8859_1)));
    }

    static String frame(String body) {
        return "%6d%s".formatted(body.length(), body);
    }

    /** Gives the replies that came since the last call. */
    String send(String bytes) {
        connection.received(bytes.getBytes(ISO_8859_1));
        return takeReplies();
    }

    String takeReplies() {
        String taken = replies.toString();
        replies.setLength(0);
        return taken;
    }
}
