package dev.jrun.transport;

import dev.jrun.pmi.client.PmiClient;
import dev.jrun.transport.tcp.Port;
import dev.jrun.transport.tcp.Switchboard;
import dev.jrun.transport.tcp.Watch;
import java.io.IOException;
import java.util.Map;

/** A rank's place in its job, whatever transport is chosen: its line to the launcher, its TCP port and its watch. */
final class Membership {
    private final Settings settings;
    private final Roster roster;
    private final Switchboard switchboard;
    private final Watch watch;

    /** Waits for all ranks. */
    Membership(PmiClient launcher, Map<String, String> environment) {
        settings = Settings.read(environment);
        try {
            var port = new Port(settings.device());
            roster = new Roster(launcher, port.contact());
            switchboard = new Switchboard(port, roster, settings.limitSeconds());
        } catch (IOException e) {
            throw new TransportException("rank " + launcher.rank() + " cannot open a TCP port: " + e.getMessage());
        }
        watch = new Watch(switchboard);
        switchboard.start();
    }

    Settings settings() {
        return settings;
    }

    Roster roster() {
        return roster;
    }

    Switchboard switchboard() {
        return switchboard;
    }

    Watch watch() {
        return watch;
    }

    void sayFarewell() {
        watch.sayFarewell();
    }

    void close() {
        switchboard.close();
        roster.close();
    }
}
