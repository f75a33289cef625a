package dev.jrun.pmi;

import org.jspecify.annotations.Nullable;

/**
 * A decoded request, and what it takes to word its reply.
 *
 * @param replyHead how every reply to this request begins
 */
record Call(Request request, Wire wire, String replyHead) {
    /** Takes keys and values in turn. */
    String success(String... fields) {
        return wire.success(replyHead, fields);
    }

    String value(@Nullable String value) {
        return wire.value(replyHead, value);
    }

    String worldName(String name) {
        return wire.worldName(replyHead, name);
    }

    String refusal(String reason) {
        return wire.refusal(replyHead, reason);
    }
}
