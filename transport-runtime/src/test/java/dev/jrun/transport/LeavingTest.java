package dev.jrun.transport;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Ranks that close at a bad moment, as one does that throws. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LeavingTest {
    /** More than the sockets between two ranks hold. */
    private static final MemorySegment HUGE = Arena.ofAuto().allocate(32 << 20);

    /** More than a new connection's receiver holds, and less than its sender does. */
    private static final MemorySegment LONG = HUGE.asSlice(0, 400_000);

    @Test
    void aMessageThatIsGivenUpHalfwayDoesNotHoldItsSenderAndFailsItsReceive() {
        var closed = new CompletableFuture<Boolean>();
        new ThreadedJob(2).run(job -> {
            job.barrier();
            if (job.rank() == 0) {
                assertThat(job.newTransfer().send(1, 1, HUGE).isDone()).isFalse();
                job.close();
                closed.complete(true);
                return;
            }
            closed.join();
            assertThatThrownBy(() -> job.receive(Communicator.ANY_RANK, 1, HUGE))
                    .hasMessageContaining("rank 0 on " + job.hostOf(0))
                    .extracting("lostRank")
                    .isEqualTo(0);
        });
    }

    @Test
    void aMessageThatNothingHasAskedForDoesNotHoldItsSender() {
        new ThreadedJob(3).run(job -> {
            if (job.rank() == 0) {
                job.send(1, 1, LONG);
            } else if (job.rank() == 1) {
                job.receive(2, 1, MemorySegment.NULL);
                assertThat(job.receive(0, 1, HUGE)).isEqualTo(LONG.byteSize());
            } else {
                assertThatThrownBy(() -> job.receive(0, 1, MemorySegment.NULL)).hasMessageContaining("rank 0 on ");
                job.send(1, 1, MemorySegment.NULL);
            }
        });
    }

    @Test
    void aCollectiveFailsOnAllThatAreLeftThoughNoneOfThemCloses() {
        var failed = new Phaser(3);
        new ThreadedJob(4).run(job -> {
            if (job.rank() != 3) {
                assertThatThrownBy(job::barrier).hasMessageContaining("barrier failed: rank 3 on ");
                failed.arriveAndAwaitAdvance();
            }
        });
    }

    @Test
    void lengthsThatDifferEndThatCollectiveOnAllRanksAndEveryLaterOne() {
        var failed = new Phaser(2);
        new ThreadedJob(2).run(job -> {
            MemorySegment values = Arena.ofAuto().allocate(JAVA_LONG, 2 - job.rank());
            assertThatThrownBy(() -> job.allreduce(values, JAVA_LONG, Reduction.SUM))
                    .hasMessageContaining(job.rank() == 0 ? "it has 16 bytes, and rank 1" : "given up a collective");
            assertThatThrownBy(job::barrier).hasMessageStartingWith("no barrier can work since");
            failed.arriveAndAwaitAdvance();
        });
    }
}
