package dev.jrun.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What goes before each message on a connection: its tag and its length. */
final class Header {
    static final int BYTES = 2 * Long.BYTES;

    private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, 2);

    long address() {
        return memory.address();
    }

    void set(int tag, long length) {
        memory.setAtIndex(JAVA_LONG, 0, tag);
        memory.setAtIndex(JAVA_LONG, 1, length);
    }

    int tag() {
        return (int) memory.getAtIndex(JAVA_LONG, 0);
    }

    long length() {
        return memory.getAtIndex(JAVA_LONG, 1);
    }
}
