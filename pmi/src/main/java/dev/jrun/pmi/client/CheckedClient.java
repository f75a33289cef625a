package dev.jrun.pmi.client;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Holds callers to {@link PmiClient}'s rules, so that a mistake fails alike under every launcher and reaches none. */
final class CheckedClient implements PmiClient {
    private static final Pattern KEY = Pattern.compile("[a-z0-9-]{1,24}");

    private final PmiClient protocol;
    private final Set<String> keysPut = new HashSet<>();
    private boolean closed;

    CheckedClient(PmiClient protocol) {
        this.protocol = protocol;
    }

    @Override
    public int rank() {
        return protocol.rank();
    }

    @Override
    public int size() {
        return protocol.size();
    }

    @Override
    public void put(String key, byte[] value) {
        checkOpen();
        checkKey(key);
        if (value.length > MAX_VALUE_BYTES) {
            throw new PmiException("'" + key + "' has " + value.length + " bytes, and the limit is " + MAX_VALUE_BYTES);
        }
        if (!keysPut.add(key)) {
            throw new PmiException("this rank has put '" + key + "' before");
        }
        protocol.put(key, value);
    }

    @Override
    public void fence() {
        checkOpen();
        protocol.fence();
    }

    @Override
    public byte[] get(int rank, String key) {
        checkOpen();
        checkKey(key);
        if (rank < 0 || rank >= size()) {
            throw new PmiException("there is no rank " + rank + " in a job of " + size());
        }
        return protocol.get(rank, key);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            protocol.close();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new PmiException("this rank has closed its line to the launcher");
        }
    }

    private static void checkKey(String key) {
        if (!KEY.matcher(key).matches()) {
            throw new PmiException("the key '" + key + "' is not 1 to 24 of a-z, 0-9 and '-'");
        }
    }
}
