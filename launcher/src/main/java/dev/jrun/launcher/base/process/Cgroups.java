package dev.jrun.launcher.base.process;

import java.util.ArrayList;
import java.util.List;

/** Where the files of a process's control groups are. */
public final class Cgroups {
    private static final String ROOT = "/sys/fs/cgroup";

    /** One group. Its files have other names in version 1. */
    public record Group(String directory, boolean version1) {
        public String file(String ofVersion1, String ofVersion2) {
            return directory + "/" + (version1 ? ofVersion1 : ofVersion2);
        }
    }

    private Cgroups() {}

    /**
     * The process's group and those above it, nearest first: a group may lack the controller, and a container mounts its own
     * as the root.
     *
     * @param membership the text of /proc/PID/cgroup
     */
    public static List<Group> of(String membership, String controller) {
        var groups = new ArrayList<Group>();
        for (String line : membership.split("\n", -1)) {
            String[] fields = line.split(":", 3);
            boolean version1 =
                    fields.length == 3 && List.of(fields[1].split(",", -1)).contains(controller);
            if (version1 || (fields.length == 3 && fields[1].isEmpty())) {
                String path = fields[2].equals("/") ? "/" : fields[2] + "/";
                for (int end = path.length() - 1; end >= 0; end = path.lastIndexOf('/', end - 1)) {
                    groups.add(new Group(ROOT + (version1 ? "/" + controller : "") + path.substring(0, end), version1));
                }
            }
        }
        return groups;
    }
}
