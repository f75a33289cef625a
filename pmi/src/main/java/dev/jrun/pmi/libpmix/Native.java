package dev.jrun.pmi.libpmix;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.jrun.posix.libc.CFunctions;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Calls to and from C, and C's memory, with every pointer and integer as a long.
 *
 * <p>Linking a signature costs milliseconds, so all functions share one. On 64-bit Linux a function ignores spare
 * arguments. An int comes with its upper half undefined, so cast it.
 */
@SuppressWarnings("restricted")
final class Native {
    private static final int UPCALL_ARITY = 8;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final FunctionDescriptor UPCALL_SIGNATURE = allLongs(UPCALL_ARITY);
    private static final MethodHandle UPCALL = upcallTarget();

    /** A function that C can call. It must not throw, or the JVM ends. */
    interface Callback {
        /** Arguments beyond those that C passed hold garbage. */
        int call(long[] arguments);
    }

    private Native() {}

    static long call(long function, long... arguments) {
        return CFunctions.call(function, arguments);
    }

    static long libc(String name) {
        return CFunctions.find(name);
    }

    /** The pointer stays valid for the life of the process. */
    static long functionPointer(Callback callback) {
        return LINKER.upcallStub(UPCALL.bindTo(callback), UPCALL_SIGNATURE, Arena.global())
                .address();
    }

    static ByteBuffer view(long address, long size) {
        return MemorySegment.ofAddress(address).reinterpret(size).asByteBuffer().order(ByteOrder.nativeOrder());
    }

    static long pointerAt(long address) {
        return view(address, Long.BYTES).getLong();
    }

    static byte[] bytesAt(long address, long size) {
        byte[] bytes = new byte[Math.toIntExact(size)];
        view(address, size).get(bytes);
        return bytes;
    }

    /** A null pointer reads as empty. */
    static String stringAt(long address) {
        return address == 0 ? "" : new String(bytesAt(address, call(Libc.STRLEN, address)), ISO_8859_1);
    }

    /** Of an array that ends with a null pointer, or is one. */
    static List<String> stringsAt(long array) {
        var strings = new ArrayList<String>();
        for (long entry = array; array != 0 && pointerAt(entry) != 0; entry += Long.BYTES) {
            strings.add(stringAt(pointerAt(entry)));
        }
        return strings;
    }

    static long string(Arena arena, String text) {
        long address = arena.allocate(text.length() + 1L).address();
        view(address, text.length()).put(text.getBytes(ISO_8859_1));
        return address;
    }

    static long zeroed(Arena arena, long size) {
        return arena.allocate(size, Long.BYTES).address();
    }

    private static FunctionDescriptor allLongs(int arity) {
        var arguments = new MemoryLayout[arity];
        Arrays.fill(arguments, JAVA_LONG);
        return FunctionDescriptor.of(JAVA_LONG, arguments);
    }

    private static MethodHandle upcallTarget() {
        try {
            return MethodHandles.lookup()
                    .findStatic(
                            Native.class,
                            "upcall",
                            UPCALL_SIGNATURE.toMethodType().insertParameterTypes(0, Callback.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no upcall target", e);
        }
    }

    static long upcall(Callback callback, long a, long b, long c, long d, long e, long f, long g, long h) {
        return callback.call(new long[] {a, b, c, d, e, f, g, h});
    }
}
