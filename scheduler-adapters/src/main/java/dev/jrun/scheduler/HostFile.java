package dev.jrun.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;

/** What a host file says, in the syntax of Open MPI, Hydra, Intel MPI or mpd. */
public record HostFile(List<HostSlots> mentions, List<String> warnings) {
    public static final int MAX_BYTES = 16 << 20;
    static final int MAX_MENTIONS = 1_000_000;

    // Both as UTF-8 bytes. Joining files leaves a mark in the middle, and text from a web page has such spaces.
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
    private static final String NO_BREAK_SPACE = "\u00c2\u00a0";

    /** The path is only for messages. */
    public static HostFile parse(String path, byte[] content) throws InvalidHostsException {
        String text = plainText(path, content);
        var mentions = new ArrayList<HostSlots>();
        var warnings = new ArrayList<String>();
        int start = 0;
        for (int number = 1; start < text.length(); number++) {
            int end = text.indexOf('\n', start);
            int comment = text.indexOf('#', start, end);
            String words = text.substring(start, comment < 0 ? end : comment);
            start = end + 1;
            if (words.isBlank()) {
                continue;
            }
            if (mentions.size() == MAX_MENTIONS) {
                throw new InvalidHostsException(
                        "the host file " + path + " has more than " + MAX_MENTIONS + " lines that name a host",
                        "Name each host once, with its count: name slots=64.");
            }
            HostLine line = line(path, number, words);
            mentions.add(line.mention());
            if (line.namesInterface() && warnings.isEmpty()) {
                warnings.add(path + ":" + number + ": ifhn= has no effect; the MPI library chooses its interface");
            }
        }
        if (mentions.isEmpty()) {
            throw new InvalidHostsException("the host file " + path + " names no host", "Write one on each line.");
        }
        return new HostFile(mentions, warnings);
    }

    /** Every line of the result ends in a newline. */
    private static String plainText(String path, byte[] content) throws InvalidHostsException {
        if (content.length > MAX_BYTES) {
            throw new InvalidHostsException(
                    "the host file " + path + " is larger than " + (MAX_BYTES >> 20) + " MiB",
                    "Check that it is the right file.");
        }
        String text = new String(content, ISO_8859_1);
        if (text.indexOf(0) >= 0) {
            throw new InvalidHostsException(
                    "the host file " + path + " holds NUL bytes, as binary files and UTF-16 do",
                    "Check that it is the right file, and save it as ASCII or UTF-8.");
        }
        return text.replace(BYTE_ORDER_MARK, "")
                        .replace(NO_BREAK_SPACE, " ")
                        .replace("\r\n", "\n")
                        .replace('\r', '\n')
                + "\n";
    }

    private static HostLine line(String path, int number, String words) throws InvalidHostsException {
        try {
            return new HostLine(words);
        } catch (InvalidHostsException e) {
            throw new InvalidHostsException(path + ":" + number + ": " + e.problem(), e.remedy());
        }
    }
}
