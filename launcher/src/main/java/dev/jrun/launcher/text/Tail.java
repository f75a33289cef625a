package dev.jrun.launcher.text;

import dev.jrun.posix.ByteText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Remembers the end of a stream, to quote in a report. */
public final class Tail {
    private static final int MAX_BYTES = 2048;
    private static final int MAX_LINES = 5;
    private static final int MAX_LINE_LENGTH = 300;

    private byte[] end = new byte[0];

    public void add(byte[] bytes) {
        int added = Math.min(bytes.length, MAX_BYTES);
        int kept = Math.min(end.length, MAX_BYTES - added);
        byte[] joined = Arrays.copyOfRange(end, end.length - kept, end.length + added);
        System.arraycopy(bytes, bytes.length - added, joined, kept, added);
        end = joined;
    }

    /** The last few lines that aren't blank. */
    public List<String> lines() {
        var lines = new ArrayList<String>();
        for (String line : ByteText.of(end).lines().toList()) {
            if (!line.isBlank()) {
                lines.add(line.length() > MAX_LINE_LENGTH ? line.substring(0, MAX_LINE_LENGTH) + "..." : line);
            }
        }
        return List.copyOf(lines.subList(Math.max(0, lines.size() - MAX_LINES), lines.size()));
    }
}
