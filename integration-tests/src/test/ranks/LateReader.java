import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jrun.pmi.client.PmiClient;
import dev.jrun.pmi.client.PmiException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Rank 0 reads what rank 1 has put only once the file "go" exists. With an argument, it tries one more fence first. */
final class LateReader {
    private LateReader() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (var launcher = PmiClient.connect(System.getenv())) {
            launcher.put("empty", new byte[0]);
            launcher.fence();
            launcher.put("card", ("card of " + launcher.rank()).getBytes(UTF_8));
            launcher.fence();
            if (launcher.rank() == 0) {
                System.out.println("fenced");
                while (!Files.exists(Path.of("go"))) {
                    Thread.sleep(50);
                }
                if (arguments.length > 0) {
                    launcher.fence();
                }
                System.out.println(new String(launcher.get(1, "card"), UTF_8));
                System.out.println(launcher.get(1, "empty").length + " bytes");
                launcher.get(1, "other");
            }
        } catch (PmiException e) {
            System.out.println(e.getMessage());
        }
    }
}
