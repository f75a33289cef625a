package dev.jrun.launcher.cli.parse;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.scheduler.TextFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Splits a file of options into lines of words. Nothing expands. */
public final class ArgumentFile {
    /** The UTF-8 of the quotes that a word processor or a web page puts in place of plain ones. */
    private static final List<String> CURLY_QUOTES = List.of("\u00e2\u0080\u009c", "\u00e2\u0080\u0098");

    private static final String SHELL_OPERATORS = "|&;<>";

    /** One line's words. {@code place} is the file and line, for messages. */
    public record Line(String place, List<String> words) {}

    /** What groups words. A backslash at a line's end continues the line in all of them. */
    public enum Quoting {
        /** Quotes, backslashes and comments are a shell's. */
        SHELL,
        /** As {@link #SHELL}, for a whole command. A shell's operator is refused, since it would be taken for an argument. */
        COMMAND,
        /** As in Intel MPI 2021.17, only a double quote that begins a word quotes. */
        DOUBLE,
        /** As in Hydra, quote marks are plain characters, and only a whole line is a comment. */
        NONE
    }

    private final Quoting quoting;
    private final String name;
    private final String text;
    private int position;
    private int lineNumber = 1;

    private ArgumentFile(String name, String text, Quoting quoting) {
        this.quoting = quoting;
        this.name = name;
        this.text = text;
    }

    /** Reads the file that an option names. {@code kind} is what messages call it. */
    public static byte[] content(String kind, String name, ParsedOption option, CallerContext caller) {
        String path = option.with(name).absolutePath(caller);
        try {
            // One byte past the limit shows that a file is too long.
            return caller.files().read(path, TextFile.MAX_BYTES + 1);
        } catch (IOException e) {
            throw new LaunchException(
                    "cannot read the " + kind + " " + path + ": " + e.getMessage(),
                    "Check the path given to " + option.spelling() + ".");
        }
    }

    public static List<Line> lines(String kind, String name, byte[] content) {
        return lines(kind, name, content, Quoting.SHELL);
    }

    /** Leaves out the lines that have no words. */
    public static List<Line> lines(String kind, String name, byte[] content, Quoting quoting) {
        var lines = new ArrayList<Line>();
        forEachLine(
                name, TextFile.decode("the " + kind + " " + name, content, LaunchException::new), quoting, lines::add);
        return lines;
    }

    /** For a file too long to be held as words. The text is {@link TextFile#plain}. */
    public static void forEachLine(String name, String text, Quoting quoting, Consumer<Line> action) {
        var file = new ArgumentFile(name, text, quoting);
        while (file.position < file.text.length()) {
            String place = file.place();
            List<String> words = file.restOfLine();
            if (!words.isEmpty()) {
                action.accept(new Line(place, words));
            }
        }
    }

    private List<String> restOfLine() {
        var words = new ArrayList<String>();
        while (position < text.length()) {
            if (skipsContinuation()) {
                continue;
            }
            switch (text.charAt(position)) {
                case '\n' -> {
                    position++;
                    lineNumber++;
                    return words;
                }
                case '#' -> {
                    if (quoting == Quoting.NONE
                            && !text.substring(text.lastIndexOf('\n', position) + 1, position)
                                    .isBlank()) {
                        words.add(word());
                    } else {
                        position = text.indexOf('\n', position);
                    }
                }
                case ' ', '\t', '\f' -> position++;
                default -> words.add(word());
            }
        }
        return words;
    }

    /**
     * Skips a backslash at a line's end. Unlike a shell, this allows blanks after the backslash, since they are
     * invisible.
     */
    private boolean skipsContinuation() {
        if (text.charAt(position) != '\\') {
            return false;
        }
        int next = position + 1;
        while (text.charAt(next) == ' ' || text.charAt(next) == '\t') {
            next++;
        }
        if (text.charAt(next) != '\n') {
            return false;
        }
        position = next + 1;
        lineNumber++;
        return true;
    }

    private String word() {
        var word = new StringBuilder();
        while (position < text.length() && " \t\f\n".indexOf(text.charAt(position)) < 0) {
            if (word.isEmpty() || word.charAt(word.length() - 1) == '=') {
                refuseCurlyQuote();
            }
            if (skipsContinuation()) {
                continue;
            }
            char character = text.charAt(position++);
            if (quoting == Quoting.COMMAND && SHELL_OPERATORS.indexOf(character) >= 0) {
                throw new LaunchException(
                        place() + ": no shell reads this command, so it can't have " + character,
                        "Put the command in a script or in sh -c '...'. If the program should get that character, quote it.");
            }
            if (quoting != Quoting.SHELL
                    && quoting != Quoting.COMMAND
                    && !(quoting == Quoting.DOUBLE && character == '"' && word.isEmpty())) {
                word.append(character);
                continue;
            }
            switch (character) {
                case '\'', '"' -> appendQuoted(character, word);
                case '\\' -> word.append(text.charAt(position++));
                default -> word.append(character);
            }
        }
        return word.toString();
    }

    private void refuseCurlyQuote() {
        for (String quote : CURLY_QUOTES) {
            if (text.startsWith(quote, position)) {
                throw new LaunchException(
                        place() + ": " + quote + " is a typographic quote",
                        "Replace it with a plain \" or '. If the program should get it, put it inside plain ones.");
            }
        }
    }

    private void appendQuoted(char quote, StringBuilder word) {
        for (char character = text.charAt(position++); character != quote; character = text.charAt(position++)) {
            if (character == '\n') {
                throw new LaunchException(
                        place() + ": the quote " + quote + " is not closed",
                        "Close it on that line, or write \\" + quote + " for the character itself.");
            }
            boolean escapes = quote == '"' && character == '\\' && "\"\\$`".indexOf(text.charAt(position)) >= 0;
            word.append(escapes ? text.charAt(position++) : character);
        }
    }

    private String place() {
        return name + ":" + lineNumber;
    }
}
