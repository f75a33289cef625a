package dev.jrun.pmi;

import java.util.List;
import java.util.Map;

/** What a rank can ask in PMI-1 or PMI-2. */
sealed interface Request {
    record Init(int version) implements Request {}

    record GetIdentity() implements Request {}

    record GetLimits() implements Request {}

    record GetAppnum() implements Request {}

    record GetWorldName() implements Request {}

    record GetUniverseSize() implements Request {}

    record GetWorldAttribute(String key) implements Request {}

    record Put(String key, String value) implements Request {}

    record Get(String key) implements Request {}

    record PutHostAttribute(String key, String value) implements Request {}

    record GetHostAttribute(String key, boolean waits) implements Request {}

    record Barrier() implements Request {}

    record Publish(String service, String port) implements Request {}

    record Lookup(String service) implements Request {}

    record Unpublish(String service) implements Request {}

    /** The new world's store holds the initial values before it starts. */
    record Spawn(List<Command> commands, Map<String, String> initialValues) implements Request {
        record Command(String program, List<String> arguments, int rankCount, Map<String, String> hints) {}
    }

    record Finalize() implements Request {}

    record Abort(int code, String message) implements Request {}
}
