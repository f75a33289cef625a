package dev.jrun.it.harness;

import java.nio.file.Path;
import java.util.Map;

/** Gives one host of the cluster an adapter, a wrong clock or a firewall, until the test ends. */
public final class Staging {
    private final Cluster cluster;
    private final Workspace work;

    public Staging(Cluster cluster, Workspace work) {
        this.cluster = cluster;
        this.work = work;
    }

    /** An active port that has counted so many errors. */
    public void plugIn(String host, int symbolErrors) {
        plugIn(host, Map.of("ports/1/state", "4: ACTIVE", "ports/1/counters/symbol_error", "" + symbolErrors));
    }

    /** No InfiniBand can be had, so the host is shown these files of an adapter mlx5_0. */
    public void plugIn(String host, Map<String, String> files) {
        String device = host + "/infiniband/mlx5_0/";
        work.write(device + "node_type", "1: CA\n");
        work.write(device + "ports/1/link_layer", "InfiniBand\n");
        work.write(host + "/infiniband_verbs/uverbs0/ibdev", "mlx5_0\n");
        files.forEach((name, value) -> work.write(device + name, value + "\n"));
        Path classes = work.directory().resolve(host);
        work.write(host + "/net/.keep", "");
        cluster.mount(host, classes.resolve("net").toString(), "--bind", "/sys/class/net");
        cluster.mount(host, "/sys/class", "--rbind", classes.toString());
    }

    /** Gives each host a docker0 at Docker's usual address, with a container plugged in. */
    public void addDockerBridge(String... hosts) {
        for (String host : hosts) {
            cluster.change(
                    host,
                    "ip link add docker0 up type bridge; ip address add 172.17.0.1/16 dev docker0;"
                            + " ip link add veth0 up master docker0 type veth peer name veth1; ip link set veth1 up;"
                            // The kernel takes up to a second to pass the carrier on.
                            + " until [ $(cat /sys/class/net/docker0/operstate) = up ]; do sleep 0.05; done",
                    "ip link delete docker0; ip link delete veth0");
        }
    }

    /** One rule of nft, for the packets that reach the host. */
    public void filter(String host, String rule) {
        Tools.require("nft");
        cluster.change(
                host,
                "nft 'add table inet test; add chain inet test in { type filter hook input priority 0; };"
                        + " add rule inet test in " + rule + "'",
                "nft delete table inet test");
    }

    /** In the words of libfaketime, such as "+1h". */
    public void fakeClock(String host, String faketime) {
        Path library = Tools.require(Path.of(
                "/usr/lib",
                System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu",
                "faketime/libfaketimeMT.so.1"));
        setForAgent(host, "LD_PRELOAD=" + library + " FAKETIME='" + faketime + "' DONT_FAKE_MONOTONIC=1");
    }

    /** An agent gets none of the user's variables, so its java is wrapped. */
    public void setForAgent(String host, String assignments) {
        String image =
                Tools.prefix() + "/lib/jrun/$(sed -n 's/^jrun_image=//p' '" + Tools.prefix() + "/bin/.jrun-start')";
        work.write(host + ".java", "#!/bin/sh\n" + assignments + " exec /run/image/bin/java \"$@\"\n");
        Path wrapper = work.directory().resolve(host + ".java");
        cluster.change(
                host,
                "mkdir -p /run/image; chmod +x '" + wrapper + "'; mount --bind \"" + image + "\" /run/image;"
                        + " mount --bind '" + wrapper + "' \"" + image + "/bin/java\"",
                "umount --lazy \"" + image + "/bin/java\" /run/image; rm -f /dev/shm/*faketime*");
    }
}
