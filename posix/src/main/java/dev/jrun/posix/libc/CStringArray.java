package dev.jrun.posix.libc;

import dev.jrun.posix.ByteText;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * A null-terminated array of C strings, which one thread fills again and again. The ranks' environments begin alike, so
 * only what differs from the last list is copied.
 */
final class CStringArray {
    private static final ThreadLocal<CStringArray> OF_THREAD = ThreadLocal.withInitial(CStringArray::new);

    private ByteBuffer memory = ByteBuffer.allocate(0);
    private long base;
    private String[] strings = {};

    /** Each string's address, and then that of their end. */
    private long[] addresses = {0};

    /** Returns the array's address, which lasts until this thread's next call. */
    static long of(List<String> texts) {
        return OF_THREAD.get().fill(texts.toArray(new String[0]));
    }

    private long fill(String[] wanted) {
        int differs = Arrays.mismatch(strings, wanted);
        int kept = differs < 0 ? wanted.length : differs;
        int start = (int) (addresses[kept] - base);
        byte[] rest = ByteText.bytes(String.join("\0", Arrays.copyOfRange(wanted, kept, wanted.length)));
        int table = (start + rest.length + Long.BYTES) & -Long.BYTES;
        int bytes = table + Long.BYTES * (wanted.length + 1);
        if (bytes > memory.capacity()) {
            // The next rank's strings may be a little longer.
            memory = ByteBuffer.allocateDirect(bytes + bytes / 4).order(ByteOrder.nativeOrder());
            base = MemorySegment.ofBuffer(memory).address();
            strings = new String[0];
            addresses = new long[] {base};
            return fill(wanted);
        }
        strings = wanted;
        addresses = Arrays.copyOf(addresses, wanted.length + 1);
        for (int i = kept; i < wanted.length; i++) {
            addresses[i + 1] = addresses[i] + wanted[i].length() + 1;
        }
        memory.put(start, rest).put(start + rest.length, (byte) 0).putLong(bytes - Long.BYTES, 0);
        memory.asLongBuffer().put(table / Long.BYTES, addresses, 0, wanted.length);
        return base + table;
    }
}
