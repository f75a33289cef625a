package dev.jrun.transport.libibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A zeroed C structure that lives for a call or two. Narrow fields are unsigned. */
final class Struct implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();
    private final MemorySegment memory;

    Struct(int size) {
        memory = arena.allocate(size, Long.BYTES);
    }

    long address() {
        return memory.address();
    }

    Struct putByte(int offset, int value) {
        memory.set(JAVA_BYTE, offset, (byte) value);
        return this;
    }

    Struct putShort(int offset, int value) {
        memory.set(JAVA_SHORT, offset, (short) value);
        return this;
    }

    Struct putInt(int offset, int value) {
        memory.set(JAVA_INT, offset, value);
        return this;
    }

    Struct putLong(int offset, long value) {
        memory.set(JAVA_LONG, offset, value);
        return this;
    }

    int byteAt(int offset) {
        return Byte.toUnsignedInt(memory.get(JAVA_BYTE, offset));
    }

    int shortAt(int offset) {
        return Short.toUnsignedInt(memory.get(JAVA_SHORT, offset));
    }

    int intAt(int offset) {
        return memory.get(JAVA_INT, offset);
    }

    long longAt(int offset) {
        return memory.get(JAVA_LONG, offset);
    }

    @Override
    public void close() {
        arena.close();
    }
}
