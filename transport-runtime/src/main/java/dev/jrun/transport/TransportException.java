package dev.jrun.transport;

/** Joining the job failed, or a message did. The text names the ranks, hosts and settings concerned. */
public final class TransportException extends RuntimeException {
    private final int lostRank;
    private final boolean echo;

    private TransportException(String message, int lostRank, boolean echo) {
        super(message);
        this.lostRank = lostRank;
        this.echo = echo;
    }

    TransportException(String message) {
        this(message, -1, false);
    }

    static TransportException ofLoss(String message, int lostRank) {
        return new TransportException(message, lostRank, false);
    }

    static TransportException onEveryRank(String message, int rank) {
        return new TransportException(message, -1, rank != 0);
    }

    /** The rank that died, closed or can't be reached, or -1 if the fault is another. */
    public int lostRank() {
        return lostRank;
    }

    /** Whether rank 0 throws the same, so that a program can leave it to that rank to say. */
    public boolean isEcho() {
        return echo;
    }
}
