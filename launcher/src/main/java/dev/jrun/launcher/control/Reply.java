package dev.jrun.launcher.control;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's answer to an {@link Order}. Its texts are not yet escaped.
 *
 * @param refusal why the order was not carried out, or empty
 */
public record Reply(
        String refusal, List<String> lines, @Nullable JobStatus status) {
    static Reply refusing(String why) {
        return new Reply(why, List.of(), null);
    }

    static Reply saying(List<String> lines) {
        return new Reply("", lines, null);
    }
}
