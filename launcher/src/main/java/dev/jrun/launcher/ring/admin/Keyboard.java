package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Terminals;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Gives a loop what the user types, key by key, until it is closed. */
final class Keyboard implements AutoCloseable {
    private static final int MAX_BYTES = 512;

    private final Runnable restore;
    private final Semaphore wanted = new Semaphore(0);

    /** {@code onKeys} gets no bytes at the end of the input, and is called once for each {@link #readMore}. */
    Keyboard(EventLoop loop, char interruptKey, Consumer<String> onKeys) {
        restore = Terminals.passKeys(Descriptors.STDIN, interruptKey);
        loop.startSideThread("input", () -> {
            String keys;
            do {
                wanted.acquireUninterruptibly();
                byte[] bytes = readOrEnd();
                keys = ByteText.of(bytes);
                loop.execute(() -> onKeys.accept(ByteText.of(bytes)));
            } while (!keys.isEmpty());
        });
    }

    private static byte[] readOrEnd() {
        try {
            return Descriptors.readBlocking(Descriptors.STDIN, MAX_BYTES);
        } catch (Errno hungUp) {
            return new byte[0];
        }
    }

    void readMore() {
        wanted.release();
    }

    @Override
    public void close() {
        restore.run();
    }
}
