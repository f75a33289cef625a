package dev.jrun.posix.libc;

import dev.jrun.posix.ByteText;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * One thread's native memory for the arguments of a call. It is a plain direct buffer, since the var handles behind
 * a segment's accessors are slow to start.
 */
final class NativeBuffer {
    /** Room for any path and any of the structures used here. */
    private static final int SPARE = 8192;

    private static final ThreadLocal<NativeBuffer> OF_THREAD = ThreadLocal.withInitial(NativeBuffer::new);

    private final ByteBuffer state = allocate(16);
    private final MemorySegment stateSegment = MemorySegment.ofBuffer(state);
    private ByteBuffer memory = allocate(2 * SPARE);
    private long base = MemorySegment.ofBuffer(memory).address();
    private int used;

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    }

    static NativeBuffer current() {
        return OF_THREAD.get();
    }

    static NativeBuffer fresh() {
        return fresh(0);
    }

    /** Empties this thread's memory, which ends the life of every address taken from it. */
    static NativeBuffer fresh(int extraBytes) {
        NativeBuffer scratch = current();
        scratch.used = 0;
        if (scratch.memory.capacity() < extraBytes + SPARE) {
            scratch.memory = allocate(Math.max(extraBytes + SPARE, 2 * scratch.memory.capacity()));
            scratch.base = MemorySegment.ofBuffer(scratch.memory).address();
        }
        return scratch;
    }

    MemorySegment callState() {
        return stateSegment;
    }

    int errno() {
        return state.getInt(0);
    }

    long reserve(int size) {
        long address = base + used;
        used += (size + 7) & ~7;
        if (used > memory.capacity()) {
            throw new IllegalStateException("scratch memory overflows");
        }
        return address;
    }

    long zeroed(int size) {
        return copy(new byte[size], 0, size);
    }

    long copy(byte[] bytes, int offset, int length) {
        long address = reserve(length);
        memory.put(offset(address), bytes, offset, length);
        return address;
    }

    long text(String text) {
        return copy(Arrays.copyOf(ByteText.bytes(text), text.length() + 1), 0, text.length() + 1);
    }

    /** A null-terminated array of strings. */
    long texts(List<String> texts) {
        long array = zeroed(8 * (texts.size() + 1));
        for (int i = 0; i < texts.size(); i++) {
            putLong(array + 8L * i, text(texts.get(i)));
        }
        return array;
    }

    static int sizeOf(List<String> texts) {
        int size = 8;
        for (String text : texts) {
            size += text.length() + 16;
        }
        return size;
    }

    byte[] bytesAt(long address, int length) {
        byte[] bytes = new byte[length];
        memory.get(offset(address), bytes);
        return bytes;
    }

    long[] longsAt(long address, int count) {
        long[] longs = new long[count];
        memory.asLongBuffer().get(offset(address) / Long.BYTES, longs);
        return longs;
    }

    ByteBuffer viewAt(long address, int length) {
        return memory.slice(offset(address), length);
    }

    String textAt(long address) {
        int length = 0;
        while (memory.get(offset(address) + length) != 0) {
            length++;
        }
        return ByteText.of(bytesAt(address, length));
    }

    int unsignedShortAt(long address) {
        return memory.getChar(offset(address));
    }

    int intAt(long address) {
        return memory.getInt(offset(address));
    }

    long longAt(long address) {
        return memory.getLong(offset(address));
    }

    void putShort(long address, int value) {
        memory.putShort(offset(address), (short) value);
    }

    void putInt(long address, int value) {
        memory.putInt(offset(address), value);
    }

    void putLong(long address, long value) {
        memory.putLong(offset(address), value);
    }

    private int offset(long address) {
        return (int) (address - base);
    }
}
