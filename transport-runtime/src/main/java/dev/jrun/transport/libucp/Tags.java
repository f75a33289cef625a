package dev.jrun.transport.libucp;

import dev.jrun.transport.backend.Operation;

/** UCP's 64-bit tag: the program's tag in the upper half, and the sender's rank in the lower. */
final class Tags {
    static final long SENDER_BITS = 0xffff_ffffL;

    private Tags() {}

    static long of(int sender, int tag) {
        return (long) tag << Integer.SIZE | (sender & SENDER_BITS);
    }

    static int sender(long bits) {
        return (int) bits;
    }

    static int tag(long bits) {
        return (int) (bits >> Integer.SIZE);
    }

    /** What a message's tag must be, in the bits of {@link #mask}. */
    static long wanted(Operation receive) {
        return of(receive.peer(), receive.tag() == Operation.ANY_TAG ? 0 : receive.tag());
    }

    static long mask(Operation receive) {
        // Any tag still keeps its sign, which sets the runtime's own apart.
        return of(
                receive.peer() == Operation.ANY_PEER ? 0 : -1,
                receive.tag() == Operation.ANY_TAG ? Integer.MIN_VALUE : -1);
    }
}
