package dev.jrun.pmi.client;

import dev.jrun.pmi.PmiConnection;
import dev.jrun.pmi.PmiServer;
import dev.jrun.pmi.RecordingListener;
import dev.jrun.pmi.World;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** jrun's own PMI-1 engine for a job on one host, behind real sockets. */
final class ServedJob implements AutoCloseable {
    final RecordingListener listener = new RecordingListener() {
        @Override
        public void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released) {
            released.accept(contribution);
        }
    };

    private final List<Descriptors.Pair> sockets = new ArrayList<>();

    ServedJob(int size) throws Errno {
        var world = new World("job", List.of("a"), new int[size], List.of(size), size, 0, false, "", Map.of());
        var server = new PmiServer(world, listener);
        for (int rank = 0; rank < size; rank++) {
            Descriptors.Pair pair = Sockets.pair();
            sockets.add(pair);
            PmiConnection connection = server.connect(rank, reply -> write(pair.reader(), reply));
            Thread.ofPlatform().daemon().start(() -> serve(pair.reader(), connection));
        }
    }

    private void serve(int fd, PmiConnection connection) {
        byte[] bytes;
        while ((bytes = Descriptors.receive(fd, 4096)) != null && bytes.length > 0) {
            synchronized (this) {
                connection.received(bytes);
            }
        }
    }

    private static void write(int fd, byte[] reply) {
        try {
            Descriptors.writeFully(fd, reply);
        } catch (Errno e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The test must close it. */
    PmiClient connect(int rank) {
        return PmiClient.connect(Map.of(
                "PMI_FD", Integer.toString(sockets.get(rank).writer()),
                "PMI_RANK", Integer.toString(rank),
                "PMI_SIZE", Integer.toString(sockets.size())));
    }

    @Override
    public void close() {
        sockets.forEach(pair -> Descriptors.close(pair.reader()));
    }
}
