package dev.jrun.launcher.base.process;

import dev.jrun.posix.libc.FileSystem;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The shared libraries that a file would load. This reads the files and follows glibc's order of search, so it needs no process. */
public final class LinkedLibraries {
    /** A class of its own, so that a job without MPI compiles no pattern. */
    private static final class MpiFile {
        static final Pattern NAME =
                Pattern.compile("lib(mpi|mpich|mpi_ibm|mpi_mt|mpi_(gnu|intel|cray|nvidia|aocc)[_\\d]*)\\.so[.\\d]*");
    }

    private static final String OPEN_MPI = "libmpi.so.40";

    /** A file to look into, with the directories of DT_RPATH in the files that load it. */
    private record Loaded(String path, List<String> rpath) {}

    private LinkedLibraries() {}

    public static boolean isMpi(String fileName) {
        return fileName.startsWith("libmpi") && MpiFile.NAME.matcher(fileName).matches();
    }

    /** The path of the file's shared MPI library, with its links resolved, or empty. */
    public static String mpiOf(String file, String directory, Map<String, String> environment) {
        List<String> libraries = upTo(LinkedLibraries::isMpi, file, directory, environment);
        String last = libraries.isEmpty() ? "" : libraries.getLast();
        return isMpi(last.substring(last.lastIndexOf('/') + 1)) ? FileSystem.resolve(last) : "";
    }

    /** The name by which the file, or with {@code throughOthers} a library of its, asks for an MPI library. Empty if none does. */
    public static String mpiNamedBy(
            String file, boolean throughOthers, String directory, Map<String, String> environment) {
        List<String> needed = dynamicOf(file).needed();
        for (String name : needed) {
            if (isMpi(name)) {
                return name;
            }
        }

        List<String> loaded = !throughOthers || needed.size() < 2
                ? List.of()
                : upTo(LinkedLibraries::isMpi, file, directory, environment);
        String last = loaded.isEmpty()
                ? ""
                : loaded.getLast().substring(loaded.getLast().lastIndexOf('/') + 1);
        return isMpi(last) ? last : "";
    }

    /** Releases 3 to 5. */
    public static boolean isOpenMpi(String name) {
        return name.equals(OPEN_MPI);
    }

    /** The paths of those that are found, in the order of loading. {@code directory} is where the file would run. */
    public static List<String> of(String file, String directory, Map<String, String> environment) {
        return upTo(_ -> false, file, directory, environment);
    }

    private static List<String> upTo(
            Predicate<String> wanted, String file, String directory, Map<String, String> environment) {
        var search = new Search(directory, environment.getOrDefault("LD_LIBRARY_PATH", ""));
        var queue = new ArrayDeque<>(List.of(new Loaded(FileSystem.resolve(file), List.of())));
        var seen = new HashSet<String>();
        var found = new ArrayList<String>();
        while (!queue.isEmpty()) {
            Loaded loaded = queue.remove();
            FileScan.Dynamic dynamic = dynamicOf(loaded.path());
            var rpath = new ArrayList<>(search.directories(dynamic.rpath(), loaded.path()));
            rpath.addAll(loaded.rpath());
            for (String needed : dynamic.needed()) {
                String path = seen.add(needed) ? search.find(needed, rpath, dynamic.runpath(), loaded.path()) : "";
                if (!path.isEmpty()) {
                    found.add(path);
                    queue.add(new Loaded(path, rpath));
                    if (wanted.test(needed)) {
                        return found;
                    }
                }
            }
        }
        return found;
    }

    private static FileScan.Dynamic dynamicOf(String path) {
        try (var scan = new FileScan(path)) {
            return scan.dynamic();
        } catch (IOException unreadable) {
            return FileScan.Dynamic.NONE;
        }
    }

    private static final class Search {
        private final String directory;
        private final String libraryPath;
        private final String cache = FileSystem.readOrEmpty("/etc/ld.so.cache");

        Search(String directory, String libraryPath) {
            this.directory = directory;
            this.libraryPath = libraryPath;
        }

        /** Empty if the library is not found. */
        String find(String name, List<String> rpath, String runpath, String loader) {
            var places = new ArrayList<>(runpath.isEmpty() ? rpath : List.<String>of());
            places.addAll(directories(libraryPath, loader));
            places.addAll(directories(runpath, loader));
            for (String place : places) {
                if (FileSystem.exists(PathSearch.within(place, name))) {
                    return PathSearch.within(place, name);
                }
            }
            // Every format of the cache ends with the paths, as C strings.
            int at = cache.indexOf("/" + name + "\0");
            return at < 0 ? "" : cache.substring(cache.lastIndexOf('\0', at) + 1, at + 1) + name;
        }

        List<String> directories(String list, String loader) {
            var directories = new ArrayList<String>();
            String origin = loader.substring(0, loader.lastIndexOf('/') + 1);
            for (String entry : list.isEmpty() ? new String[0] : list.split(":", -1)) {
                directories.add(PathSearch.within(
                        directory, entry.replace("$ORIGIN", origin).replace("${ORIGIN}", origin)));
            }
            return directories;
        }
    }
}
