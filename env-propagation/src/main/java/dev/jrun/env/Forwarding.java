package dev.jrun.env;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses the part of the caller's environment that goes to every host. */
public final class Forwarding {
    /** The origin of a value that no option named. */
    public static final String ORIGIN = "forwarded";

    /** What a login sets on any other host. */
    private static final List<String> LOGIN_NAMES = List.of("HOME", "USER", "LOGNAME", "SHELL", "PATH");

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

    /** What stands in for a login's environment, in a process that outlives the caller and serves other callers. */
    public static Map<String, String> asAfterLogin(Map<String, String> caller) {
        var kept = new LinkedHashMap<>(caller);
        kept.keySet().removeIf(name -> !LOGIN_NAMES.contains(name) && Withheld.of(name) != Withheld.HOST_STATE);
        kept.put("PATH", "/usr/local/bin:/usr/bin:/bin");
        return kept;
    }

    /** The caller's host's own environment. It lacks what options kept from the other hosts, so that all are alike. */
    public static Map<String, String> keptOnOwnHost(Map<String, String> caller, Map<String, String> forwarded) {
        var kept = new LinkedHashMap<String, String>();
        for (var variable : caller.entrySet()) {
            String name = variable.getKey();
            if (forwarded.containsKey(name) || LOGIN_NAMES.contains(name) || Withheld.of(name) != null) {
                kept.put(name, variable.getValue());
            }
        }
        return kept;
    }
}
