package dev.jrun.launcher.base.process;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileType;
import dev.jrun.posix.libc.FileVersion;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a program or a library, of any size, without running it. */
public final class FileScan implements AutoCloseable {
    private static final int BLOCK_BYTES = 256 << 10;
    private static final int MAX_MARK_BYTES = 128;
    private static final int MAX_PATH_BYTES = 4096;
    private static final int ELF_HEADER_BYTES = 64;
    private static final int PT_INTERP = 3;
    private static final int SECTION_BYTES = 64;
    private static final String ELF_64_LITTLE_ENDIAN = "\177ELF\2\1";
    private static final long DT_NEEDED = 1;
    private static final long DT_RPATH = 15;
    private static final long DT_RUNPATH = 29;

    public enum Hash {
        SHA256,
        /** Many times quicker, and enough to tell two builds apart. */
        CRC32C
    }

    /** The libraries that a file needs, and its two lists of directories for them, each empty if it has none. */
    public record Dynamic(List<String> needed, String rpath, String runpath) {
        static final Dynamic NONE = new Dynamic(List.of(), "", "");
    }

    /** Where a section is in memory, counted from the file's first mapping. */
    public record Extent(long address, long bytes) {}

    record Section(long start, long end, long address) {}

    private final int fd;

    public FileScan(String path) throws IOException {
        fd = FileSystem.openWithoutBlocking(path);
        if (FileType.of(fd) != FileType.REGULAR) {
            Descriptors.close(fd);
            throw new IOException("it is not a regular file");
        }
    }

    public long size() {
        return FileVersion.of(fd).size();
    }

    public String hash(Hash kind) throws IOException {
        if (kind == Hash.CRC32C) {
            var checksum = new CRC32C();
            forEachBlock(0, Long.MAX_VALUE, 0, checksum::update);
            return HexFormat.of().toHexDigits((int) checksum.getValue());
        }
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            forEachBlock(0, Long.MAX_VALUE, 0, digest::update);
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Those of the texts that occur in the file. */
    public Set<String> marksAmong(List<String> marks) throws IOException {
        return marksAmong(marks, 0, Long.MAX_VALUE);
    }

    /**
     * Those of the texts that are string constants of a 64-bit ELF file. This reads only .rodata, which is a small part of
     * a large program.
     */
    public Set<String> constantsAmong(List<String> marks) throws IOException {
        Section constants = section(".rodata");
        return constants == null ? Set.of() : marksAmong(marks, constants.start(), constants.end());
    }

    /** Whether a 64-bit ELF file imports or exports a symbol with one of these names. */
    public boolean linksAny(List<String> symbols) throws IOException {
        Section names = section(".dynstr");
        return names != null
                && !marksAmong(symbols.stream().map(name -> name + "\0").toList(), names.start(), names.end())
                        .isEmpty();
    }

    /** The variables of a 64-bit ELF file that start as zero. Null if it has none. */
    public @Nullable Extent zeroedData() throws IOException {
        Section data = section(".bss");
        return data == null ? null : new Extent(data.address(), data.end() - data.start());
    }

    /** What a 64-bit ELF file asks of the loader. */
    public Dynamic dynamic() throws IOException {
        Section entries = section(".dynamic");
        Section strings = section(".dynstr");
        if (entries == null || strings == null) {
            return Dynamic.NONE;
        }
        var needed = new ArrayList<String>();
        var paths = new HashMap<Long, String>();
        ByteBuffer table = read(entries.start(), Math.clamp(entries.end() - entries.start(), 0, BLOCK_BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        while (table.remaining() >= 2 * Long.BYTES) {
            long tag = table.getLong();
            long position = strings.start() + table.getLong();
            if (tag == DT_NEEDED) {
                needed.add(stringAt(position, MAX_PATH_BYTES));
            } else if (tag == DT_RPATH || tag == DT_RUNPATH) {
                paths.put(tag, stringAt(position, BLOCK_BYTES));
            }
        }
        return new Dynamic(needed, paths.getOrDefault(DT_RPATH, ""), paths.getOrDefault(DT_RUNPATH, ""));
    }

    private String stringAt(long position, int maxBytes) throws IOException {
        String text = position < 0 ? "" : text(read(position, maxBytes));
        int end = text.indexOf('\0');
        return end < 0 ? text : text.substring(0, end);
    }

    @Nullable
    Section section(String name) throws IOException {
        if (!text(read(0, ELF_HEADER_BYTES)).startsWith(ELF_64_LITTLE_ENDIAN)) {
            return null;
        }
        try {
            ByteBuffer header = read(0, ELF_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            int count = Short.toUnsignedInt(header.getShort(60));
            ByteBuffer sections =
                    read(header.getLong(40), count * SECTION_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            long names = sections.getLong(Short.toUnsignedInt(header.getShort(62)) * SECTION_BYTES + 24);
            String table = text(read(names, MAX_PATH_BYTES));
            for (int at = 0; at < count * SECTION_BYTES; at += SECTION_BYTES) {
                long start = sections.getLong(at + 24);
                int offset = sections.getInt(at);
                if (offset + name.length() < table.length()
                        ? table.startsWith(name + "\0", offset)
                        : stringAt(names + offset, name.length() + 1).equals(name)) {
                    return new Section(
                            Objects.checkIndex(start, size()),
                            start + sections.getLong(at + 32),
                            sections.getLong(at + 16));
                }
            }
            return null;
        } catch (IndexOutOfBoundsException | IllegalArgumentException cut) {
            throw new IOException("its ELF sections are damaged", cut);
        }
    }

    private Set<String> marksAmong(List<String> marks, long start, long end) throws IOException {
        var found = new HashSet<String>();
        forEachBlock(start, end, MAX_MARK_BYTES, block -> {
            String text = text(block);
            marks.stream().filter(text::contains).forEach(found::add);
        });
        return found;
    }

    public String head() throws IOException {
        return text(read(0, MAX_PATH_BYTES));
    }

    /** The loader that an ELF file names, or empty if it is linked statically. */
    public String loader() throws IOException {
        try {
            ByteBuffer header = read(0, ELF_HEADER_BYTES);
            boolean wide = header.get(4) == 2;
            ByteOrder request = header.get(5) == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            header.order(request);
            long table = wide ? header.getLong(32) : header.getInt(28);
            int entryBytes = Short.toUnsignedInt(header.getShort(wide ? 54 : 42));
            int entries = Short.toUnsignedInt(header.getShort(wide ? 56 : 44));
            for (long index = 0; index < entries; index++) {
                ByteBuffer entry = read(table + index * entryBytes, entryBytes).order(request);
                if (entry.getInt(0) == PT_INTERP) {
                    return text(read(wide ? entry.getLong(8) : entry.getInt(4), MAX_PATH_BYTES))
                            .split("\0", 2)[0];
                }
            }
            return "";
        } catch (IndexOutOfBoundsException | IllegalArgumentException cut) {
            throw new IOException("its ELF header is damaged", cut);
        }
    }

    private void forEachBlock(long start, long end, int overlapBytes, Consumer<ByteBuffer> action) throws IOException {
        for (long position = start; position < end; position += BLOCK_BYTES) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException();
            }
            ByteBuffer block = read(position, (int) Math.min(BLOCK_BYTES + overlapBytes, end - position));
            if (!block.hasRemaining()) {
                return;
            }
            action.accept(block);
        }
    }

    ByteBuffer read(long position, int maxBytes) throws IOException {
        if (position < 0) {
            throw new IllegalArgumentException("no such place in a file");
        }
        byte[] bytes = Descriptors.readAt(fd, position, maxBytes);
        if (bytes.length == maxBytes || bytes.length == 0) {
            return ByteBuffer.wrap(bytes);
        }
        ByteBuffer more = read(position + bytes.length, maxBytes - bytes.length);
        return ByteBuffer.allocate(bytes.length + more.remaining())
                .put(bytes)
                .put(more)
                .flip();
    }

    static String text(ByteBuffer buffer) {
        var bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return ByteText.of(bytes);
    }

    @Override
    public void close() {
        Descriptors.close(fd);
    }
}
