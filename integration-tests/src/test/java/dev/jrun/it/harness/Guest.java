package dev.jrun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Debian's kernel under QEMU's software emulation, for what this machine's kernel lacks. The guest has no network. It
 * sees this machine's files, and what it writes stays in its memory. It caches what it reads, so give it only files that
 * no longer change.
 */
public final class Guest implements AutoCloseable {
    /** Emulation is slow, and much slower on a loaded machine. */
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    /** The checks of its clocks fail when this machine is busy. The last three only save time. */
    private static final String KERNEL_OPTIONS = "console=ttyS0 quiet panic=-1 no_timer_check tsc=reliable"
            + " mitigations=off transparent_hugepage=never init_on_alloc=0";

    private final Path exchange = Disk.newDirectory("guest");
    private final Process qemu;
    private int scripts;

    /** Starts to boot. Skips the test where scripts/test could not make a guest. */
    public Guest() {
        Tools.require("qemu-system-x86_64", "busybox", "cpio", "setpriv");
        Path parts = Tools.environment("guest");
        Tools.execute(
                "sh",
                "-ec",
                """
                mkdir -p "$0/root/bin"; cd "$0/root"
                cp /bin/busybox bin; cp -r "$1" "$2/modules" .
                find . | cpio --quiet -o -H newc >../initrd""",
                exchange.toString(),
                Path.of("src/test/guest/init").toAbsolutePath().toString(),
                parts.toString());
        var command = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64"));
        // With two CPUs on a busy machine, each spends most of its time waiting for the other.
        command.addAll(List.of("-accel", "tcg", "-smp", "1", "-m", "3G", "-nodefaults", "-nic", "none", "-no-reboot"));
        command.addAll(List.of("-display", "none", "-serial", "file:" + exchange.resolve("console")));
        command.addAll(List.of("-kernel", parts + "/kernel", "-initrd", exchange + "/initrd"));
        command.addAll(List.of("-append", KERNEL_OPTIONS));
        command.addAll(
                List.of("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"));
        command.addAll(List.of("-virtfs", "local,path=" + exchange + ",mount_tag=exchange,security_model=none"));
        qemu = Disk.unchecked(() -> new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(exchange.resolve("qemu").toFile())
                .start());
    }

    /** Has a command of {@link JavaRanks} compile only its hottest code, since new code is dear under emulation. */
    public static String tuned(String java) {
        return java.replace(
                " -cp ",
                " -XX:Tier3InvocationThreshold=20000 -XX:Tier3MinInvocationThreshold=5000"
                        + " -XX:Tier3CompileThreshold=60000 -cp ");
    }

    /** Runs a bash script there as root, with jrun on its PATH. */
    public Result run(String script) {
        String name = Integer.toString(++scripts);
        String path = Tools.prefix().resolve("bin") + ":" + Tools.SYSTEM_PATH;
        Disk.write(exchange.resolve(name), "export PATH=" + path + " HOME=/run LANG=C.UTF-8; cd /run\n" + script);
        Disk.write(exchange.resolve(name + ".ready"), "");
        Await.within(
                PATIENCE,
                () -> assertThat(!qemu.isAlive() || read(name + ".status").endsWith("\n"))
                        .withFailMessage(() -> "still running: " + script + "\n" + evidence(name))
                        .isTrue());
        assertThat(qemu.isAlive())
                .withFailMessage(() -> "the guest has ended\n" + evidence(name))
                .isTrue();
        return new Result(
                script, Integer.parseInt(read(name + ".status").strip()), read(name + ".out"), read(name + ".err"));
    }

    private String evidence(String name) {
        return Result.shorten(read(name + ".out") + read(name + ".err") + read("qemu") + read("console"));
    }

    private String read(String name) {
        return Files.exists(exchange.resolve(name)) ? Disk.read(exchange.resolve(name)) : "";
    }

    @Override
    public void close() {
        qemu.destroyForcibly().onExit().join();
    }
}
