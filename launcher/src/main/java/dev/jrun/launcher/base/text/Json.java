package dev.jrun.launcher.base.text;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import dev.jrun.posix.ByteText;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records as JSON, with their components' names in snake_case. */
public final class Json {
    private static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .setStrictness(Strictness.STRICT)
            .disableHtmlEscaping()
            .create();

    private Json() {}

    /** Between jrun's own processes. Every byte of a string comes back from {@link #read}. */
    public static String write(Object value) {
        return GSON.toJson(value);
    }

    /** For users: indented, safe on a terminal, and valid UTF-8, so bytes that are not UTF-8 are lost. */
    public static String document(Object value) {
        return forUsers(GSON.newBuilder().setPrettyPrinting().create().toJson(value) + "\n");
    }

    /** As {@link #document}, on one line and without its end. */
    public static String line(Object value) {
        return forUsers(write(value));
    }

    private static String forUsers(String json) {
        String text = ByteText.toUnicode(json);
        var safe = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            // Gson leaves DEL, the C1 controls and those that turn the direction of text as they are.
            if (unit != '\n' && (Character.isISOControl(unit) || Character.getType(unit) == Character.FORMAT)) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(unit));
            } else {
                safe.append(unit);
            }
        }
        return ByteText.fromUnicode(safe.toString());
    }

    /** As {@link #read}, but only a boxed number may be missing. */
    public static <T> T readComplete(String text, Class<T> type) throws IOException {
        T value = read(text, type);
        checkComplete(value, "$");
        return value;
    }

    private static void checkComplete(@Nullable Object value, String path) throws IOException {
        switch (value) {
            case null -> throw new IOException("it lacks " + path);
            case List<?> items -> {
                for (int i = 0; i < items.size(); i++) {
                    checkComplete(items.get(i), path + "[" + i + "]");
                }
            }
            case Map<?, ?> members -> {
                for (var member : members.entrySet()) {
                    checkComplete(member.getValue(), path + "." + member.getKey());
                }
            }
            case Record record -> {
                for (RecordComponent part : record.getClass().getRecordComponents()) {
                    if (!Number.class.isAssignableFrom(part.getType())) {
                        String name = part.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
                        checkComplete(valueOf(part, record), path + "." + name);
                    }
                }
            }
            default -> {}
        }
    }

    private static @Nullable Object valueOf(RecordComponent part, Record record) {
        try {
            Method accessor = part.getAccessor();
            accessor.setAccessible(true);
            return accessor.invoke(record);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(part.toString(), impossible);
        }
    }

    /** A component that the text lacks is null, whatever its type says. */
    public static <T> T read(String text, Class<T> type) throws IOException {
        try {
            T value = GSON.fromJson(text, type);
            if (value == null) {
                throw new IOException("it is empty");
            }
            return value;
        } catch (JsonParseException | NumberFormatException fault) {
            throw new IOException(fault.getMessage(), fault);
        }
    }
}
