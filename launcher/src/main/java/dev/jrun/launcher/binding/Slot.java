package dev.jrun.launcher.binding;

import java.util.ArrayList;
import java.util.List;

/**
 * One part of what follows {@code slot=} in a rank file: {@code 0-2}, {@code 1:0-2} or {@code 1:*}.
 *
 * @param sockets those within which the processors are numbered, or none to number them across the host
 * @param processors none stands for all
 */
public record Slot(List<Integer> sockets, List<Integer> processors) {
    private static final String ALL = "*";

    /** The parts between semicolons. None if the text is malformed. */
    public static List<Slot> parse(String text) {
        var parts = new ArrayList<Slot>();
        for (String part : text.split(";", -1)) {
            int colon = part.indexOf(':');
            String processors = part.substring(colon + 1);
            var slot = new Slot(
                    colon < 0 ? List.of() : NumberList.parse(part.substring(0, colon)), NumberList.parse(processors));
            if ((colon >= 0 && slot.sockets.isEmpty()) || (slot.processors.isEmpty() && !processors.equals(ALL))) {
                return List.of();
            }
            parts.add(slot);
        }
        return parts;
    }
}
