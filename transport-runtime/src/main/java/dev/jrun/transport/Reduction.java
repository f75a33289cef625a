package dev.jrun.transport;

/** How {@link Communicator#allreduce} joins the ranks' values. Whole numbers wrap around as they do in Java. */
public enum Reduction {
    SUM,
    PRODUCT,
    MIN,
    MAX;

    long apply(long left, long right) {
        return switch (this) {
            case SUM -> left + right;
            case PRODUCT -> left * right;
            case MIN -> Math.min(left, right);
            case MAX -> Math.max(left, right);
        };
    }

    double apply(double left, double right) {
        return switch (this) {
            case SUM -> left + right;
            case PRODUCT -> left * right;
            case MIN -> Math.min(left, right);
            case MAX -> Math.max(left, right);
        };
    }
}
