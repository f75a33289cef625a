package dev.jrun.launcher.ring.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.cli.parse.JobWords;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskQueueTest {
    private record End(double time, Task task) {}

    private final TaskQueue queue = new TaskQueue();

    private static Task task(int number, int size) {
        var task = new Task(number, 0, new UUID(0, number), _ -> JobWords.NONE, "");
        task.size = size;
        return task;
    }

    @ParameterizedTest
    @CsvSource({"4, 4", "8, 4", "7, 5", "64, 16"})
    void mixedTasksKeepTheSlotsBusyAndNeverOverfillThem(int slots, int largest) {
        var random = new Random(slots);
        IntStream.range(0, 2_000).forEach(number -> queue.add(task(number, 1 + random.nextInt(largest))));
        var running = new PriorityQueue<>(Comparator.comparingDouble(End::time));
        double now = 0;
        double work = 0;
        do {
            for (Task next = queue.take(slots); next != null; next = queue.take(slots)) {
                double time = 0.5 + random.nextDouble();
                running.add(new End(now + time, next));
                work += time * next.size;
            }
            assertThat(running.stream().mapToInt(end -> end.task().size).sum()).isBetween(1, slots);
            End first = running.remove();
            now = first.time();
            queue.ended(first.task());
        } while (!running.isEmpty() || !queue.isEmpty());

        assertThat(work / now / slots).isGreaterThan(0.9);
    }

    @Test
    void largeTaskThatComesBackHoldsUpTheSmallOnesUntilItFits() {
        IntStream.range(0, 10).forEach(number -> queue.add(task(number, 1)));
        List<Task> small = List.of(queue.take(3), queue.take(3), queue.take(3));
        queue.add(task(10, 2));

        queue.ended(small.get(0));
        assertThat(queue.take(3)).isNull();
        queue.ended(small.get(1));
        assertThat(queue.take(3).number).isEqualTo(10);
    }
}
