package dev.jrun.launcher.ring.sweep;

import dev.jrun.env.SecretRedactor;
import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.text.Columns;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.base.text.RankRanges;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.posix.ByteText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a sweep prints at its end. */
final class SweepReport {
    private static final int MAX_CAUSES = 20;
    private static final int JSON_BYTES = 64 << 10;

    /** One of --json's tasks. What is not known is missing. */
    private record Entry(
            int number,
            @Nullable Integer line,
            String command,
            String state,
            @Nullable Integer status,
            @Nullable Float seconds,
            @Nullable String cause,
            @Nullable String stdout,
            @Nullable String stderr) {}

    private final List<Task> tasks;
    private final TaskFiles files;
    private final String directory;

    /** Found once, since each task has a redactor of its own, which learns from its words. */
    private final Map<String, String> secretVariables = new HashMap<>();

    /** {@code directory} is as the user named it. */
    SweepReport(List<Task> tasks, String directory, CallerContext caller) {
        this.tasks = tasks;
        this.directory = directory;
        Map<String, String> shown = new SecretRedactor(List.of(caller.environment())).hide(caller.environment());
        caller.environment().forEach((name, value) -> {
            if (!value.equals(shown.get(name))) {
                secretVariables.put(name, value);
            }
        });
        files = new TaskFiles(directory, tasks.size());
    }

    /** As it could stand in a file of tasks, less its secrets. */
    String commandOf(Task task) {
        var secrets = new SecretRedactor(List.of(secretVariables));
        return secrets.hide(task.job().words()).stream()
                .map(word -> !word.isEmpty() && word.chars().allMatch(each -> each > ' ' && "'\"\\#".indexOf(each) < 0)
                        ? word
                        : Format.quotedForShell(word))
                .collect(Collectors.joining(" "));
    }

    long count(Task.State state) {
        return tasks.stream().filter(task -> task.state == state).count();
    }

    boolean allSucceeded() {
        return count(Task.State.SUCCEEDED) + count(Task.State.DONE_BEFORE) == tasks.size();
    }

    List<String> table(long seconds) {
        long earlier = count(Task.State.DONE_BEFORE);
        long notRun = count(Task.State.WAITING);
        var lines = new ArrayList<>(List.of(
                Format.count(tasks.size(), "task") + ": " + (count(Task.State.SUCCEEDED) + earlier) + " succeeded"
                        + (earlier == 0 ? "" : " (" + earlier + " of them earlier)") + ", " + count(Task.State.FAILED)
                        + " failed"
                        + (notRun == 0 ? "" : ", " + notRun + " not finished") + ", in " + Format.clock(seconds)));
        var byCause = new LinkedHashMap<String, List<Task>>();
        tasks.stream()
                .filter(task -> task.state == Task.State.FAILED)
                .forEach(task -> byCause.computeIfAbsent(task.cause, _ -> new ArrayList<>())
                        .add(task));
        var rows = new ArrayList<>(List.of(List.of("FAILED", "TASKS", "SEE", "CAUSE")));
        byCause.values().stream()
                .sorted(Comparator.comparingInt(alike -> -alike.size()))
                .limit(MAX_CAUSES)
                .forEach(alike -> rows.add(rowOf(alike)));
        if (!byCause.isEmpty()) {
            lines.addAll(Columns.of(rows, "rlll"));
        }
        if (byCause.size() > MAX_CAUSES) {
            lines.add("  and " + Format.count(byCause.size() - MAX_CAUSES, "more cause") + ", which --json gives");
        }
        lines.add("The output is in " + directory + "."
                + (allSucceeded() ? "" : " Add --resume to run only what has not succeeded."));
        return lines;
    }

    private List<String> rowOf(List<Task> alike) {
        var numbers = new RankRanges();
        alike.forEach(task -> numbers.add(task.number));
        return List.of(
                Integer.toString(alike.size()),
                alike.getFirst().line == 0 ? namesOf(alike) : numbers.text(),
                files.pathOf(alike.getFirst(), TaskFiles.STDERR),
                alike.getFirst().cause);
    }

    /** With --each, users know a task by its file. */
    private static String namesOf(List<Task> alike) {
        return ByteText.printable(Format.some(List.of(alike.getFirst().own), alike.size()));
    }

    /** Task by task, so that a long list is never in memory twice. Returns the exit status of printing. */
    int printJson(long seconds) {
        var text =
                new StringBuilder("{\n\"succeeded\": " + (count(Task.State.SUCCEEDED) + count(Task.State.DONE_BEFORE))
                        + ",\n\"failed\": " + count(Task.State.FAILED) + ",\n\"not_finished\": "
                        + count(Task.State.WAITING) + ",\n\"seconds\": " + seconds + ",\n\"tasks\": [\n");
        int status = ExitStatus.SUCCESS;
        for (Task task : tasks) {
            text.append(Json.line(entryOf(task))).append(task.number == tasks.size() ? "\n]\n}\n" : ",\n");
            if (status == ExitStatus.SUCCESS && (text.length() > JSON_BYTES || task.number == tasks.size())) {
                status = DirectOutput.print(text.toString());
            }
            text.setLength(text.length() > JSON_BYTES ? 0 : text.length());
        }
        return status;
    }

    private Entry entryOf(Task task) {
        boolean ended = task.state == Task.State.SUCCEEDED || task.state == Task.State.FAILED;
        String state =
                switch (task.state) {
                    case SUCCEEDED -> "succeeded";
                    case DONE_BEFORE -> "succeeded_earlier";
                    case FAILED -> "failed";
                    case WAITING, RUNNING -> "not_finished";
                };
        return new Entry(
                task.number,
                task.line == 0 ? null : task.line,
                commandOf(task),
                state,
                ended ? task.status : null,
                ended ? task.seconds : null,
                task.cause.isEmpty() ? null : task.cause,
                task.output.isEmpty() ? null : files.pathOf(task, TaskFiles.STDOUT),
                task.output.isEmpty() ? null : files.pathOf(task, TaskFiles.STDERR));
    }
}
