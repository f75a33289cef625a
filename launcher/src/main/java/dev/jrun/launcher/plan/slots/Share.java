package dev.jrun.launcher.plan.slots;

/** An amount of one host. */
public record Share(int slots, int gpus) {
    public static final Share NONE = new Share(0, 0);

    public Share plus(Share other) {
        return new Share(slots + other.slots, gpus + other.gpus);
    }

    public Share times(int count) {
        return new Share(count * slots, count * gpus);
    }

    /** Whether this can be added to what is busy. GPUs count only where the host is known to have some. */
    public boolean fits(Share busy, Share room) {
        return slots + busy.slots <= room.slots && (gpus == 0 || room.gpus == 0 || gpus + busy.gpus <= room.gpus);
    }
}
