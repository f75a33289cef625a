package dev.jrun.it.harness;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commands that run Java programs as ranks, on the installed jars of the transport runtime. */
public final class JavaRanks {
    private static final Path JDK = Path.of(System.getProperty("java.home"));

    /** Without these a JVM leaves a directory in /tmp, and takes longer to start. */
    private static final String OPTIONS =
            " --enable-native-access=ALL-UNNAMED -XX:-UsePerfData -XX:+UseSerialGC -XX:TieredStopAtLevel=1";

    private static @Nullable Path classes;

    private JavaRanks() {}

    /** The one contract of all transports. Its cases follow as arguments. */
    public static String contract() {
        return java(classes() + ":" + jars()) + " dev.jrun.transport.Contract";
    }

    /** Its cases follow as arguments. */
    public static String awkward() {
        return java(classes() + ":" + jars()) + " dev.jrun.transport.AwkwardRank";
    }

    /** One of its cases crashes a JVM, which then writes no report. */
    public static String ucxRank() {
        return java(classes() + ":" + jars()) + " -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash"
                + " dev.jrun.transport.libucp.UcxRank";
    }

    private static synchronized Path classes() {
        if (classes == null) {
            classes = compile("Contract.java", "AwkwardRank.java", "libucp/UcxRank.java");
        }
        return classes;
    }

    /** Drives the verbs backends of several ranks in one process. Its scenes follow as arguments. */
    public static String verbsScenes() {
        Path classes = compile("libibverbs/VerbsScenes.java", "libibverbs/TestEndpoint.java");
        return java(classes + ":" + jars()) + " -XX:-UseTLAB dev.jrun.transport.libibverbs.VerbsScenes";
    }

    /** The shipped example, from its source. */
    public static String example() {
        return java(jars()) + " " + Tools.prefix().resolve("share/jrun/examples/Pi.java");
    }

    /** Test sources of the transport runtime, against its installed jars. Returns the directory of the classes. */
    private static Path compile(String... names) {
        Path directory = Disk.newDirectory("classes");
        Path sources =
                Path.of("../transport-runtime/src/test/java/dev/jrun/transport").toAbsolutePath();
        Tools.execute(Stream.concat(
                        Stream.of(JDK + "/bin/javac", "-cp", jars(), "-d", directory.toString()),
                        Stream.of(names).map(name -> sources + "/" + name))
                .toArray(String[]::new));
        return directory;
    }

    private static String java(String classPath) {
        return JDK + "/bin/java" + OPTIONS + " -cp '" + classPath + "'";
    }

    private static String jars() {
        return Tools.prefix().resolve("share/jrun/java/*").toString();
    }
}
