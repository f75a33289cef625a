package dev.jrun.launcher.diag.explain;

import dev.jrun.launcher.base.loop.SpareThreads;
import dev.jrun.posix.ByteText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The known errors: jrun's own, and those that files of the site and the user add or change. */
final class ErrorCatalog {
    /** Read when a failure first needs it. */
    private static final class BuiltIn {
        static final ErrorCatalog ALL = read(builtInText());

        private BuiltIn() {}
    }

    /** The entries with a signal. A silent death need not wait for the rest to be read. */
    private static final class BuiltInSignals {
        static final ErrorCatalog ALL = read(signalEntriesOf(builtInText()));

        private BuiltInSignals() {}
    }

    private static final AtomicBoolean READ_AHEAD = new AtomicBoolean();

    /** A later file's new entries come first. */
    private final List<KnownError> inOrder;

    private ErrorCatalog(List<KnownError> inOrder) {
        this.inOrder = inOrder;
    }

    private static String builtInText() {
        try (InputStream resource =
                Objects.requireNonNull(ErrorCatalog.class.getResourceAsStream("explanations.conf"))) {
            return ByteText.of(resource.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ErrorCatalog read(String builtIn) {
        return new ErrorCatalog(List.of()).with(builtIn, fault -> {
            throw new IllegalStateException("explanations.conf, " + fault);
        });
    }

    private static String signalEntriesOf(String builtIn) {
        var entries = new StringBuilder();
        for (int at = builtIn.indexOf("\nsignal:"); at >= 0; at = builtIn.indexOf("\nsignal:", at + 1)) {
            entries.append(builtIn, builtIn.lastIndexOf("\n[", at), builtIn.indexOf("\n\n", at));
        }
        return entries.toString();
    }

    /** Has another thread read the catalogue's file while the ranks are ended. */
    static void readAhead() {
        if (!READ_AHEAD.getAndSet(true)) {
            var _ = SpareThreads.tryStart(new Thread(() -> forSilentRanks(List.of()), "catalogue"));
        }
    }

    /** As {@link #of}, for ranks that have printed nothing, so that only a signal can match. */
    static ErrorCatalog forSilentRanks(List<String> texts) {
        return texts.isEmpty() ? BuiltInSignals.ALL : of(texts);
    }

    /** The built-in entries and those of these files, whose faults someone else reports. */
    public static ErrorCatalog of(List<String> texts) {
        ErrorCatalog catalog = BuiltIn.ALL;
        for (String text : texts) {
            catalog = catalog.with(text, _ -> {});
        }
        return catalog;
    }

    /** An entry with a fault is left out, and {@code onFault} gets such as "line 3: ...". */
    public ErrorCatalog with(String text, Consumer<String> onFault) {
        var known = new LinkedHashMap<String, KnownError>();
        for (KnownError entry : inOrder) {
            known.put(entry.name(), entry);
        }
        var entries = new ArrayList<KnownError>();
        for (KnownError entry : new ErrorCatalogReader(Map.copyOf(known), onFault).read(text)) {
            if (known.replace(entry.name(), entry) == null) {
                entries.add(entry);
            }
        }
        entries.addAll(known.values());
        return new ErrorCatalog(entries);
    }

    /** Of several that a rank shows, the first here counts. */
    public List<KnownError> entries() {
        var entries = new ArrayList<KnownError>();
        for (KnownError.Kind kind : KnownError.Kind.values()) {
            for (KnownError entry : inOrder) {
                if (entry.kind() == kind) {
                    entries.add(entry);
                }
            }
        }
        return entries;
    }
}
