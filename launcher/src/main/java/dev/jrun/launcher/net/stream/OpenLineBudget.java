package dev.jrun.launcher.net.stream;

import java.util.HashMap;
import java.util.Map;

/** One host's share of the launcher's memory for open lines. It sees the host's chunks in the order of their link. */
final class OpenLineBudget {
    private static final int TOTAL_BYTES = 8 << 20;
    private static final int MIN_SHARE_BYTES = 32 << 10;

    private final Map<Long, Line> lines = new HashMap<>();
    private long freeBytes;

    private static final class Line {
        int length;
        boolean refused;
    }

    OpenLineBudget(long shareBytes) {
        freeBytes = shareBytes;
    }

    static long shareOf(int hostCount) {
        return Math.max(TOTAL_BYTES / hostCount, MIN_SHARE_BYTES);
    }

    /** Marks an open chunk as one that others may pass, as long as all of its line fits in the share. */
    Chunk admit(Chunk chunk) {
        if (!chunk.open()) {
            if (!lines.isEmpty()) {
                forget(chunk.writer());
            }
            return chunk;
        }
        Line line = lines.get(chunk.writer());
        if (line == null) {
            line = new Line();
            lines.put(chunk.writer(), line);
        }
        int length = chunk.length();
        if (!line.refused && length > freeBytes) {
            // The line now ends, or is broken, before any other chunk follows it.
            line.refused = true;
            freeBytes += line.length;
        }
        line.length += length;
        freeBytes -= line.refused ? 0 : length;
        if (line.length > LineMerger.MAX_WHOLE_LINE_BYTES) {
            // The launcher writes out such a line, and counts anew.
            forget(chunk.writer());
        } else if (line.refused) {
            return chunk;
        }
        return new Chunk(chunk.rank(), chunk.stream(), chunk.bytes(), Chunk.End.OPEN);
    }

    private void forget(long writer) {
        Line line = lines.remove(writer);
        if (line != null && !line.refused) {
            freeBytes += line.length;
        }
    }
}
