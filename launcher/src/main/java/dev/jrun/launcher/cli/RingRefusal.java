package dev.jrun.launcher.cli;

import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;

/**
 * Why a member leaves a job to a cold launch. The client carries it there as one line.
 *
 * @param ring its name, or empty if the client itself gave up on the member
 * @param hosts where the job goes if it names none, so that it is the same job either way
 */
public record RingRefusal(String ring, String reason, List<HostSlots> hosts) {
    /** Thrown in a member while it reads a command line. */
    public static final class GoesCold extends RuntimeException {
        private static final long serialVersionUID = 1;

        public GoesCold(String reason) {
            super(reason, null, false, false);
        }
    }

    public String line() {
        var line = new StringBuilder(ring + "\t" + reason.replace('\t', ' ').replace('\n', ' '));
        for (HostSlots each : hosts) {
            Host host = each.host();
            line.append("\t" + host.name() + " " + host.user() + " " + host.port() + " " + each.slots());
        }
        return line.toString();
    }

    static RingRefusal parse(String line) {
        String[] fields = line.split("\t", -1);
        var hosts = new ArrayList<HostSlots>();
        for (int i = 2; i < fields.length; i++) {
            String[] parts = fields[i].split(" ", -1);
            hosts.add(new HostSlots(
                    new Host(parts[0], parts[1], Integer.parseInt(parts[2])), Integer.parseInt(parts[3])));
        }
        return fields.length == 1 ? new RingRefusal("", line, hosts) : new RingRefusal(fields[0], fields[1], hosts);
    }
}
