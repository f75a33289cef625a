package dev.jrun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Root's ring on head and n1 to n3 of a cluster of its own, kept from test to test. n4 has no member. The head has so
 * many slots that a job which names no host stays there, as it does without a ring.
 */
public final class StandingRing {
    private static final List<String> MEMBERS = List.of("head", "n1", "n2", "n3");
    private static final String START = "jrun ring start -host head:256,n1,n2,n3";
    private static @Nullable StandingRing shared;

    private final Cluster cluster = new Cluster(4);
    private final Path notes = Disk.newDirectory("ring");
    private final Path coldLaunches = notes.resolve("cold");
    private int cutsAtStart;

    /** The client sources the start script for a cold launch, so the head is given one that notes each. */
    private StandingRing() {
        Path script = Tools.prefix().resolve("bin/.jrun-start");
        Path noting = notes.resolve("start");
        String note =
                "[ \"${sourced_by-}\" != $$ ] || case $1 in ring | ps | top | stacks | debug | kill) ;; *) false ;; esac || printf 'jrun %s (%s)\\0' \"$*\" \"$jrun_declined\" >>";
        Disk.write(coldLaunches, "");
        Disk.setMode(coldLaunches, "rw-rw-rw-");
        // With another third line, the client never starts Java itself.
        Disk.write(
                noting,
                Disk.read(script)
                        .replace("\njrun_image=", "\n:\njrun_image=")
                        .replace("\ntrap ''", "\n" + note + coldLaunches + "\ntrap ''"));
        Disk.setMode(noting, "rwxr-xr-x");
        cluster.control("on", "head", "mount", "--bind", noting.toString(), script.toString());
    }

    static synchronized StandingRing shared() {
        if (shared == null) {
            shared = new StandingRing();
        }
        return shared;
    }

    Cluster cluster() {
        return cluster;
    }

    /** Starts the ring afresh unless the last test has left it whole. */
    void mend() {
        if (cutsAtStart != cluster.cutCount() || members().anyMatch(host -> host.member() == null)) {
            restart();
        }
    }

    private void restart() {
        cutsAtStart = cluster.cutCount();
        members().forEach(TestHost::disownMember);
        members().forEach(TestHost::sweep);
        Workspace.start(cluster.host("head"), START, notes).await().hasStatus(0);
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(members())
                        .allSatisfy(host -> assertThat(host.processes())
                                .filteredOn(process -> !process.isHelperOf(host.jvm()))
                                .hasSize(1)));
        members().forEach(TestHost::adoptMember);
    }

    private Stream<TestHost> members() {
        return MEMBERS.stream().map(cluster::host);
    }

    /** The command lines that no member took since the last call, each with the members' reasons. */
    public List<String> takeColdLaunches() {
        List<String> launches = Stream.of(Disk.read(coldLaunches).split("\0"))
                .filter(launch -> !launch.isEmpty())
                .toList();
        Disk.write(coldLaunches, "");
        return launches;
    }
}
