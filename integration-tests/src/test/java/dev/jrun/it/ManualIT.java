package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual page and the completions, in the programs that read them. */
class ManualIT extends ProductTest {
    /** What is typed before a tab, and what the line has become after it. */
    private static final List<List<String>> COMPLETIONS = List.of(
            List.of("--keep-g", "--keep-going"),
            List.of("stack", "stacks"),
            List.of("ring rem", "ring remove"),
            List.of("ring status --j", "ring status --json"),
            List.of("ring start --idl", "ring start --idle"),
            List.of("ring start --name a -hostfile hosts-f", "ring start --name a -hostfile hosts-file"),
            List.of("ring add a --launcher js", "ring add a --launcher jsch"),
            List.of("ps --j", "ps --json"),
            List.of("--bind-to hw", "--bind-to hwthread"),
            List.of("--map-by nu", "--map-by numa"),
            List.of("--fabric sh", "--fabric shm"),
            List.of("help rest", "help restarts"),
            List.of("top --sort me", "top --sort memory"),
            List.of("kill -s AB", "kill -s ABRT"),
            List.of("--launcher js", "--launcher jsch"),
            List.of("--stdin=no", "--stdin=none"),
            List.of("-hostfile hosts-f", "-hostfile hosts-file"),
            List.of("+p4 ++nodelist hosts-f", "+p4 ++nodelist hosts-file"),
            List.of("-wdir hosts-", "-wdir hosts-directory"),
            List.of("-np hosts-f", "-np hosts-f"),
            List.of("-host a:2,b:2 -env A B -env C=D --keep-g", "-host a:2,b:2 -env A B -env C=D --keep-going"),
            List.of("-np 2 ./my-a", "-np 2 ./my-app"),
            List.of("-np 2 sha256s", "-np 2 sha256sum"),
            List.of("./my-app --keep-g", "./my-app --keep-g"),
            List.of("./my-app hosts-f", "./my-app hosts-file"),
            List.of("./my-app : --keep-g", "./my-app : --keep-going"));

    @Test
    void manualPageIsCleanAndHasEveryOptionOfTheHelp() {
        Tools.require("mandoc");
        String page = "'" + Tools.prefix() + "/share/man/man1/jrun.1'";
        List<String> options = Pattern.compile("(?<=\\s)--?\\w[\\w-]*\\w(?=[, ])")
                .matcher(runLocally("jrun --help=all").stdout())
                .results()
                .map(MatchResult::group)
                .toList();

        runLocally("mandoc -T lint -W warning " + page).succeedsQuietly().printsExactly("");
        String text = runLocally("mandoc -T ascii " + page).succeedsQuietly().stdout();

        assertThat(options).hasSizeGreaterThan(100);
        assertThat(text.replaceAll(".\b", "")).contains(options).doesNotContain("@OPTIONS@");
    }

    @Test
    void helpHasTopicsAndASlipGetsASuggestion() {
        runLocally("jrun help binding").succeedsQuietly().mentions("--bind-to", "--report-bindings");
        runLocally("jrun help top").succeedsQuietly().mentions("jrun top [--sort KEY]");
        runLocally("jrun help slrum").isRefused(125, "Did you mean slurm?");
        runLocally("jrun docter").isRefused(127, "Did you mean jrun doctor?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bash", "zsh"})
    void tabCompletesOptionsTheirValuesAndPrograms(String shell) {
        Tools.require("script", shell);
        work.write("hosts-file", "");
        work.write("hosts-directory/file", "");
        work.script("my-app", "");
        String share = "'" + Tools.prefix() + "'/share";
        work.write(
                "rc",
                (shell.equals("bash")
                                ? ". " + share + "/bash-completion/completions/jrun; unset HISTFILE\n"
                                : "fpath+=(" + share + "/zsh/site-functions); autoload compinit; compinit -u -D\n")
                        + "jrun() { echo \"$*\" >>lines; echo ran $((++count)).; }\n");
        String command = shell.equals("bash") ? "bash --norc -i" : "zsh -f -i";

        Running terminal = startLocally("SHELL=/bin/sh TERM=vt100 script -qefc 'exec " + command + "' /dev/null")
                .type(". ./rc; echo read$((1 + 1))\n")
                .awaitOutput("read2");
        for (int i = 0; i < COMPLETIONS.size(); i++) {
            terminal.type("jrun " + COMPLETIONS.get(i).getFirst() + "\t\n").awaitOutput("ran " + (i + 1) + ".");
        }
        terminal.type("exit\n").await().hasStatus(0);

        assertThat(work.read("lines").lines().map(line -> line.replaceAll("/$", "")))
                .containsExactlyElementsOf(
                        COMPLETIONS.stream().map(List::getLast).toList());
    }
}
