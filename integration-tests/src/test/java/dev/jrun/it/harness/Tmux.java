package dev.jrun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

/** A shell on a host, in a terminal whose screen a test can read. */
public final class Tmux implements AutoCloseable {
    private final Workspace work;
    private final TestHost host;

    public Tmux(Workspace work, TestHost host, int columns, int rows) {
        Tools.require("tmux");
        this.work = work;
        this.host = host;
        run("new -d -x " + columns + " -y " + rows + " 'HISTFILE= PS1=\"$ \" bash --norc'");
    }

    /** Runs one of tmux's commands, and returns what it printed. */
    public String run(String command) {
        return work.start(host, "SHELL=/bin/sh LANG=C.UTF-8 tmux -f /dev/null -S tmux.socket " + command)
                .await()
                .hasStatus(0)
                .stdout();
    }

    public Tmux enter(String line) {
        work.write("typed", line);
        return keys("-l -- \"$(cat typed)\"").keys("Enter");
    }

    /** By tmux's names, such as C-c and Up. */
    public Tmux keys(String keys) {
        run("send " + keys);
        return this;
    }

    /** Waits until the screen holds the pattern, in which ^ and $ are a line's ends. */
    public Tmux shows(String pattern) {
        Await.within(Await.PATIENCE, () -> assertThat(run("capture-pane -p")).containsPattern("(?m)" + pattern));
        return this;
    }

    @Override
    public void close() {
        run("kill-server");
    }
}
