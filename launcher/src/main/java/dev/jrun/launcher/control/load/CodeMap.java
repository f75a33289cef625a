package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.posix.libc.FileSystem;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whose code an address in one process is. */
final class CodeMap {
    /** MPI libraries, and those that they progress messages with. */
    private static final Pattern MPI = Pattern.compile(
            "(libmpi(ch|fort|cxx|chf90|_\\w+)?|libopen-(pal|rte)|(lib)?mca_\\w+|libuc[ptsc](_\\w+)?|libhcoll|libfabric"
                    + "|lib\\w+-fi|libpsm\\w*|libpmi\\w*|libibverbs|librdmacm|libmlx\\d|libefa|lib\\w+-rdmav\\d+)\\.so.*");

    /** Code that works for whoever called it. */
    private static final Pattern SHARED =
            Pattern.compile("\\[vdso]|(libc|libpthread|librt|libdl|libnuma|libhwloc|libevent\\w*|ld)[-.].*");

    private enum Owner {
        PROGRAM,
        MPI,
        SHARED
    }

    private record Range(long end, Owner owner) {}

    private final TreeMap<Long, Range> ranges = new TreeMap<>();
    private boolean hasMpi;

    /** {@code maps} is the text of /proc/PID/maps. */
    CodeMap(String maps) {
        for (String line : maps.split("\n", -1)) {
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            if (space > 0 && line.charAt(space + 3) == 'x') {
                String path = line.replace(" (deleted)", "");
                String name = path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf(' ')) + 1);
                hasMpi |= LinkedLibraries.isMpi(name);
                ranges.put(
                        Long.parseUnsignedLong(line, 0, dash, 16),
                        new Range(Long.parseUnsignedLong(line, dash + 1, space, 16), ownerOf(name)));
            }
        }
    }

    static CodeMap of(int pid) {
        return new CodeMap(FileSystem.readOrEmpty("/proc/" + pid + "/maps"));
    }

    private static Owner ownerOf(String name) {
        if (MPI.matcher(name).matches()) {
            return Owner.MPI;
        }
        return SHARED.matcher(name).matches() ? Owner.SHARED : Owner.PROGRAM;
    }

    boolean hasMpi() {
        return hasMpi;
    }

    boolean knows(long address) {
        return ownerAt(address) != null;
    }

    /** The first word that points into code other than the C library's decides, as it is likely the caller. */
    boolean isInMpi(IntToLongFunction words, int count) {
        for (int i = 0; i < count; i++) {
            Owner owner = ownerAt(words.applyAsLong(i));
            if (owner != null && owner != Owner.SHARED) {
                return owner == Owner.MPI;
            }
        }
        return false;
    }

    private @Nullable Owner ownerAt(long address) {
        Map.Entry<Long, Range> below = ranges.floorEntry(address);
        return below == null || address >= below.getValue().end()
                ? null
                : below.getValue().owner();
    }
}
