package dev.jrun.launcher.agent.stdio;

import dev.jrun.launcher.base.process.CallSites;
import dev.jrun.launcher.base.process.CallSites.Site;
import dev.jrun.launcher.base.process.FileScan;
import java.io.IOException;
import java.util.List;

/** Reads from a program's or a library's file what it asks of stdout's buffer. In the process, Open MPI 5 has overwritten that choice. */
final class SetbufCalls {
    /** setvbuf's mode goes in edx. This is mov $_IONBF,%edx. */
    private static final String NO_BUFFER = "\272\2\0\0\0";

    /** The same for _IOLBF and _IOFBF, and xor %edx,%edx. */
    private static final List<String> BUFFER = List.of("\272\1\0\0\0", "\272\0\0\0\0", "\61\322");

    private static final List<String> FUNCTIONS = List.of("setbuf", "setbuffer", "setvbuf");

    private SetbufCalls() {}

    /** Many libraries unbuffer files of their own, so only a call that names stdout counts. */
    static boolean libraryMayTurnBufferingOff(String library) {
        try (var scan = new FileScan(library)) {
            var calls = new CallSites(scan);
            long stdout = scan.linksAny(FUNCTIONS) ? calls.slotOf("stdout") : -1;
            for (String function : stdout < 0 ? List.<String>of() : FUNCTIONS) {
                if (calls.of(function).stream()
                        .anyMatch(site -> site.refersTo(stdout) && mayUnbuffer(function, site))) {
                    return true;
                }
            }
            return false;
        } catch (IOException unreadable) {
            return false;
        }
    }

    /** True too if the calls or their modes can't be read, since a stream without a buffer loses nothing. */
    static boolean mayTurnBufferingOff(String program) {
        try (var scan = new FileScan(program)) {
            var calls = new CallSites(scan);
            for (String function : FUNCTIONS) {
                if (scan.linksAny(List.of(function)) && mayTurnBufferingOff(calls, function)) {
                    return true;
                }
            }
            return false;
        } catch (IOException unreadable) {
            return true;
        }
    }

    private static boolean mayTurnBufferingOff(CallSites calls, String function) throws IOException {
        long stdout = calls.slotOf("stdout");
        long stderr = calls.slotOf("stderr");
        // A register can keep an address from the GOT for several calls. A program's own variable is read for each.
        boolean mayBeInRegister = calls.isInGot(stdout);
        List<Site> sites = calls.of(function);
        return sites.isEmpty()
                || sites.stream()
                        .filter(site -> site.refersTo(stdout) || (mayBeInRegister && !site.refersTo(stderr)))
                        .anyMatch(site -> mayUnbuffer(function, site));
    }

    private static boolean mayUnbuffer(String function, Site site) {
        return !function.equals("setvbuf")
                || site.code().contains(NO_BUFFER)
                || BUFFER.stream().noneMatch(site.code()::contains);
    }
}
