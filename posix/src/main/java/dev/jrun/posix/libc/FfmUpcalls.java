package dev.jrun.posix.libc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/** Makes function pointers through which C calls Java. All share one signature, since linking one costs milliseconds. */
@SuppressWarnings("restricted")
final class FfmUpcalls {
    private static final int UPCALL_ARITY = 8;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final FunctionDescriptor UPCALL_SIGNATURE = allLongs(UPCALL_ARITY);
    private static final MethodHandle UPCALL = upcallTarget();

    private FfmUpcalls() {}

    /** The pointer stays valid for the life of the process. */
    static long functionPointer(ToIntFunction<long[]> callback) {
        return LINKER.upcallStub(UPCALL.bindTo(callback), UPCALL_SIGNATURE, Arena.global())
                .address();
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
                            FfmUpcalls.class,
                            "upcall",
                            UPCALL_SIGNATURE.toMethodType().insertParameterTypes(0, ToIntFunction.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no upcall target", e);
        }
    }

    static long upcall(ToIntFunction<long[]> callback, long a, long b, long c, long d, long e, long f, long g, long h) {
        return callback.applyAsInt(new long[] {a, b, c, d, e, f, g, h});
    }
}
