package dev.jrun.env;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Chooses the part of the caller's environment that goes to every host. */
public final class Forwarding {
    private Forwarding() {}

    /** Everything that is not {@link Withheld}, in the caller's order. */
    public static Map<String, String> forwarded(Map<String, String> caller) {
        var forwarded = new LinkedHashMap<String, String>();
        for (var variable : caller.entrySet()) {
            if (Withheld.of(variable.getKey()) == null) {
                forwarded.put(variable.getKey(), variable.getValue());
            }
        }
        return Collections.unmodifiableMap(forwarded);
    }
}
