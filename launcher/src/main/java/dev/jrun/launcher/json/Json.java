package dev.jrun.launcher.json;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import dev.jrun.posix.ByteText;
import java.io.IOException;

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

    /** For users: indented, and valid UTF-8, so bytes that are not UTF-8 are lost. */
    public static String document(Object value) {
        return ByteText.fromUnicode(ByteText.toUnicode(
                GSON.newBuilder().setPrettyPrinting().create().toJson(value) + "\n"));
    }

    /** A component that the text lacks is null, whatever its type says. */
    public static <T> T read(String text, Class<T> type) throws IOException {
        try {
            T value = GSON.fromJson(text, type);
            if (value == null) {
                throw new IOException("it is empty");
            }
            return value;
        } catch (JsonParseException fault) {
            throw new IOException(fault.getMessage(), fault);
        }
    }
}
