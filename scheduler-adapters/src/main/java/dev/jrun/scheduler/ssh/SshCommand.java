package dev.jrun.scheduler.ssh;

import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The command line and environment of the ssh that starts an agent. Nothing of the job is in either. */
public final class SshCommand {
    public static final String PROGRAM = "ssh";
    /** The argument that makes jrun an agent. */
    public static final String AGENT_FLAG = "--agent";

    /** These win over the user's configuration, which is written for interactive logins. */
    private static final List<String> OPTIONS = List.of(
            "-T", // A terminal would change the link's bytes.
            "-x",
            "-oBatchMode=yes",
            "-oClearAllForwardings=yes", // A second login couldn't open the same ports.
            "-oPermitLocalCommand=no",
            // Clients older than OpenSSH 7.6 and 8.7 lack these three, and skip them.
            "-oIgnoreUnknown=RemoteCommand,StdinNull,ForkAfterAuthentication",
            "-oRemoteCommand=none",
            "-oStdinNull=no",
            "-oForkAfterAuthentication=no");

    /** Where a firewall drops logins between hosts, the launcher should soon get to try its own. */
    private static final String BETWEEN_HOSTS_TIMEOUT = "-oConnectTimeout=10";

    private SshCommand() {}

    public static List<String> startAgent(String ssh, Host host, String jrunPath, boolean betweenHosts) {
        var command = new ArrayList<String>();
        command.add(ssh);
        command.addAll(OPTIONS);
        if (betweenHosts) {
            command.add(BETWEEN_HOSTS_TIMEOUT);
        }
        command.addAll(destination(host));
        command.add("exec " + quote(jrunPath) + " " + AGENT_FLAG);
        return command;
    }

    static List<String> destination(Host host) {
        var words = new ArrayList<String>();
        if (!host.user().isEmpty()) {
            words.addAll(List.of("-l", host.user()));
        }
        if (host.port() != 0) {
            words.addAll(List.of("-p", Integer.toString(host.port())));
        }
        words.addAll(List.of("--", host.name()));
        return words;
    }

    /** The user's environment, less what is meant for the ranks and would change ssh or make it prompt. */
    public static Map<String, String> environment(Map<String, String> user) {
        var environment = new LinkedHashMap<String, String>();
        for (Map.Entry<String, String> variable : user.entrySet()) {
            // A conda directory on LD_LIBRARY_PATH swaps ssh's OpenSSL.
            if (!variable.getKey().startsWith("LD_")) {
                environment.put(variable.getKey(), variable.getValue());
            }
        }
        // The ssh to a jump host doesn't inherit BatchMode, and would ask through a window.
        environment.put("SSH_ASKPASS_REQUIRE", "never");
        environment.remove("DISPLAY");
        return environment;
    }

    /** One word for sh, csh or fish, any of which may be the login shell. */
    static String quote(String word) {
        var quoted = new StringBuilder("'");
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            quoted.append(c == '\'' || c == '\\' || c == '!' ? "'\\" + c + "'" : String.valueOf(c));
        }
        return quoted.append('\'').toString();
    }
}
