package dev.jrun.launcher.ring.server;

import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.scheduler.Host;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ring at one moment, by the names that a job on this host may have for its members. */
final class Members {
    private final RingView.View view;
    private final Member self;
    private final HostNames names;
    private final Map<Host, Member> byName = new HashMap<>();

    Members(RingView ring) {
        view = ring.view();
        self = ring.self();
        names = new HostNames(self.hostName());
        for (Member member : all()) {
            byName.putIfAbsent(key(hostOf(member), hostOf(member).name()), member);
        }
        for (Member member : all()) {
            byName.putIfAbsent(key(member.host(), member.hostName()), member);
            byName.putIfAbsent(key(member.host(), HostNames.firstLabel(member.hostName())), member);
        }
    }

    /** The living members, and then the lost ones, whose jobs may still run. */
    List<Member> all() {
        return Stream.concat(view.living().stream(), view.lost().stream()).toList();
    }

    private static Host key(Host login, String name) {
        return new Host(name.toLowerCase(Locale.ROOT), login.user(), login.port());
    }

    /** The member's host by a name that is valid on every host, which localhost is not. */
    static Host hostOf(Member member) {
        boolean anywhere = !new HostNames("localhost").isLauncherHost(member.host());
        return anywhere ? member.host() : new Host(member.hostName());
    }

    @Nullable
    Member find(Host host) {
        Member member = findEvenIfLost(host);
        return member == null || view.lost().contains(member) ? null : member;
    }

    @Nullable
    Member findEvenIfLost(Host host) {
        return names.isLauncherHost(host) ? self : byName.get(key(host, host.name()));
    }

    RingHosts hosts() {
        return view.hosts();
    }

    RingView.Claim claimOf(String jobId, JobSpec job, Map<String, String> callersEnvironment) {
        var ranks = new HashMap<String, Integer>();
        for (int host = 0; host < job.hosts().size(); host++) {
            Member member = findEvenIfLost(job.hosts().get(host));
            if (member != null) {
                ranks.merge(member.host().name(), job.placement().ranksOn(host).size(), Integer::sum);
            }
        }
        String program = job.programs().getFirst().command().getFirst();
        return new RingView.Claim(jobId, JobSecrets.of(job, callersEnvironment).hide(program), ranks);
    }
}
