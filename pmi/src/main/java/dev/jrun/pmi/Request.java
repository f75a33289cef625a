package dev.jrun.pmi;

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

    record Run(Errand errand) implements Request {}

    record Finalize() implements Request {}

    record Abort(int code, String message) implements Request {}
}
