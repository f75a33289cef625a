package dev.jrun.pmi.client;

import dev.jrun.pmi.libpmix.PmixCallException;
import dev.jrun.pmi.libpmix.PmixSession;
import dev.jrun.pmi.libpmix.PmixUnavailableException;
import dev.jrun.posix.ByteText;
import java.util.List;
import java.util.stream.Stream;

/**
 * PMIx, as jrun, Open MPI's mpirun and Slurm's pmix plugin serve it.
 *
 * <p>A get may wait for ever for a key that was never put. So each rank lists its keys at each fence, and no others are
 * asked for.
 */
final class PmixClient implements PmiClient {
    static final String LIBRARY_VARIABLE = "JRUN_PMIX_LIB";
    private static final String SYSTEM_LIBRARY = "libpmix.so.2";

    private static final String LIST_PREFIX = "jrun-keys.";

    private final PmixSession session;
    private final int rank;
    private final int size;
    private final int localRank;
    private final int localSize;
    private final StringBuilder keyList = new StringBuilder(",");
    private int fenceCount;

    /** {@code chosenLibrary} is empty unless the user has named one. */
    PmixClient(String chosenLibrary, List<String> launcherLibraries) {
        try {
            session = PmixSession.load(candidates(chosenLibrary, launcherLibraries), launcherLibraries);
            rank = session.init();
            size = session.jobSize();
            localRank = session.localRank();
            localSize = session.localSize();
        } catch (PmixUnavailableException e) {
            throw new PmiException("the launcher speaks PMIx, but no libpmix loads ("
                    + ByteText.printable(String.valueOf(e.getMessage())) + "). Install it (Debian: libpmix2), or set "
                    + LIBRARY_VARIABLE + " to the launcher's own.");
        } catch (PmixCallException e) {
            throw new PmiException("cannot join the launcher's PMIx server: " + e.getMessage()
                    + ". If the launcher still runs, set " + LIBRARY_VARIABLE + " to the libpmix that it uses.");
        }
    }

    /** The launcher's own libpmix is sure to understand it, and is often not on the loader's path. */
    static List<String> candidates(String chosenLibrary, List<String> launcherLibraries) {
        if (!chosenLibrary.isEmpty()) {
            return List.of(ByteText.fromUnicode(chosenLibrary));
        }
        Stream<String> own =
                launcherLibraries.stream().filter(path -> path.startsWith("/libpmix.so", path.lastIndexOf('/')));
        return Stream.concat(own.limit(1), Stream.of(SYSTEM_LIBRARY)).toList();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void put(String key, byte[] value) {
        try {
            session.put(KEY_PREFIX + key, value);
            keyList.append(key).append(',');
        } catch (PmixCallException e) {
            throw failure(e);
        }
    }

    @Override
    public void fence() {
        try {
            session.put(LIST_PREFIX + (fenceCount + 1), ByteText.bytes(keyList.toString()));
            session.commitAndFence();
            fenceCount++;
            if (localSize < size) {
                fetchToThisHost();
            }
        } catch (PmixCallException e) {
            throw failure(e);
        }
    }

    /**
     * Open MPI 5.0's fence collects nothing from other hosts, even when asked to, and a host forgets its values when its
     * last rank exits. A get brings all of a rank's values to this host's server, so the ranks here share out one each.
     */
    private void fetchToThisHost() throws PmixCallException {
        for (int owner = localRank; owner < size; owner += localSize) {
            session.get(owner, LIST_PREFIX + fenceCount);
        }
        session.barrier();
    }

    @Override
    public byte[] get(int owner, String key) {
        try {
            if (fenceCount == 0
                    || !ByteText.of(session.get(owner, LIST_PREFIX + fenceCount))
                            .contains("," + key + ",")) {
                throw PmiException.notPut(owner, key);
            }
            return session.get(owner, KEY_PREFIX + key);
        } catch (PmixCallException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            session.finish();
        } catch (PmixCallException e) {
            throw failure(e);
        }
    }

    private static PmiException failure(PmixCallException cause) {
        return new PmiException("the launcher or another rank has gone: " + cause.getMessage()
                + ". The launcher's output may say why.");
    }
}
