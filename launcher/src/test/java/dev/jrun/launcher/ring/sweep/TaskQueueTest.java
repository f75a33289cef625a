package dev.jrun.launcher.ring.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.cli.parse.JobWords;
import dev.jrun.launcher.plan.slots.Share;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskQueueTest {
    private record End(double time, Task task) {}

    private final TaskQueue queue = new TaskQueue();

    private static Task task(int number, int size) {
        return task(number, new TaskDemand(slots(size), size));
    }

    private static Task task(int number, TaskDemand demand) {
        var task = new Task(number, 0, new UUID(0, number), _ -> JobWords.NONE, "");
        task.demand = demand;
        return task;
    }

    private static Map<String, Share> slots(int count) {
        return Map.of(TaskDemand.ALL_HOSTS, new Share(count, 0));
    }

    private List<Task> takeAll(Map<String, Share> room) {
        return Stream.generate(() -> queue.take(room))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "false, 0"})
    void tasksThatWaitForGpusOrANamedHostLeaveTheirSlotsToOthers(boolean movable, int gpus) {
        var room = TaskDemand.withSum(Map.of("a", new Share(2, 1), "b", new Share(3, 1)), true);
        var scarce = new TaskDemand(TaskDemand.withSum(Map.of("a", new Share(1, gpus)), !movable), 10);
        IntStream.range(0, 10).forEach(number -> queue.add(task(number, 1)));
        IntStream.range(10, 20).forEach(number -> queue.add(task(number, scarce)));

        List<Task> started = takeAll(room);
        assertThat(started).extracting(task -> task.number).containsExactly(10, 11, 0, 1, 2);

        queue.ended(started.get(0));
        queue.ended(started.get(2));
        assertThat(takeAll(room)).extracting(task -> task.number).containsExactly(12, 3);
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
            for (Task next = queue.take(slots(slots)); next != null; next = queue.take(slots(slots))) {
                double time = 0.5 + random.nextDouble();
                running.add(new End(now + time, next));
                work += time * next.demand.total().slots();
            }
            assertThat(running.stream()
                            .mapToInt(end -> end.task().demand.total().slots())
                            .sum())
                    .isBetween(1, slots);
            End first = running.remove();
            now = first.time();
            queue.ended(first.task());
        } while (!running.isEmpty() || !queue.isEmpty());

        assertThat(work / now / slots).isGreaterThan(0.9);
    }

    @Test
    void largeTaskNeitherTakesANamedHostNorIdlesTheOthersWhileItWaitsForIt() {
        var room = TaskDemand.withSum(Map.of("a", new Share(2, 0), "b", new Share(2, 0)), true);
        var named = new TaskDemand(TaskDemand.withSum(Map.of("a", new Share(2, 0)), true), 1);
        List.of(task(0, 4), task(1, named), task(2, named), task(3, 1), task(4, 1), task(5, 1))
                .forEach(queue::add);

        List<Task> started = takeAll(room);
        assertThat(started).extracting(task -> task.number).containsExactly(1, 3, 4);
        queue.ended(started.getFirst());
        queue.ended(takeAll(room).getFirst());
        assertThat(takeAll(room)).isEmpty();
        queue.ended(started.get(1));
        queue.ended(started.get(2));
        assertThat(takeAll(room)).extracting(task -> task.number).containsExactly(0);
    }

    @Test
    void taskWithAnEmptyClaimStillTakesASlot() {
        var outside = new TaskDemand(TaskDemand.withSum(Map.of(), true), 0);
        IntStream.range(0, 10).forEach(number -> queue.add(task(number, outside)));

        assertThat(takeAll(slots(3))).hasSize(3);
    }

    @Test
    void largeTaskThatComesBackHoldsUpTheSmallOnesUntilItFits() {
        IntStream.range(0, 10).forEach(number -> queue.add(task(number, 1)));
        List<Task> small = List.of(queue.take(slots(3)), queue.take(slots(3)), queue.take(slots(3)));
        queue.add(task(10, 2));

        queue.ended(small.get(0));
        assertThat(queue.take(slots(3))).isNull();
        queue.ended(small.get(1));
        assertThat(queue.take(slots(3)).number).isEqualTo(10);
    }
}
