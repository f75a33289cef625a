package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.placement.PlacementOptions;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.placement.AllocatedHosts;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.launcher.plan.placement.ReportedHardware;
import dev.jrun.launcher.plan.placement.SlotRequest;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans a job from what is known of its hosts. The first planning knows only the launcher's host. If it asks about no other,
 * it is final. Otherwise its job, its refusal and its warnings rest on guesses, and it only shows which hosts to ask.
 */
final class JobPlanner implements PendingPlan {
    private final JobDraft draft;
    private final PlacementRequest request;
    private final ReportedHardware first;

    JobPlanner(JobDraft draft) {
        this.draft = draft;
        request = draft.request();
        first = unreported();
    }

    private ReportedHardware unreported() {
        return new ReportedHardware(
                request.caller().hostName(),
                request.hardware(),
                draft.scheduler().runsOwnHost(request.caller()));
    }

    /** The first planning. A dry run keeps its guesses, and says so. */
    JobReader.Result begin(RingOptions ring) {
        List<String> earlier = List.copyOf(request.warnings());
        boolean dryRun = request.options().has(Option.DRY_RUN);
        JobSpec job;
        try {
            PlacementOptions.Plan plan = draft.place(first);
            ring.checkCovers(plan.placed());
            job = draft.jobOf(plan, first);
        } catch (LaunchException refusal) {
            if (first.unheard().isEmpty()) {
                throw refusal;
            } else if (dryRun) {
                throw new LaunchException(
                        refusal.status(), refusal.message() + " (" + assumption() + ")", refusal.hint());
            }
            ring.checkCovers(namedHosts());
            // The refusal hid how far the plan would reach, and the first host may be the one that is down.
            wantNamedHosts();
            job = draft.toSurvey(first.unheard());
        }
        if (first.unheard().isEmpty()) {
            return new JobReader.Result(job, null, null);
        } else if (dryRun) {
            request.warnings().add(assumption());
            return new JobReader.Result(job, null, null);
        }
        request.warnings().retainAll(earlier);
        // One tree then serves the whole job.
        job.hosts().forEach(first::want);
        if (isSchedulersJob()) {
            // A second round would take a second step, so all hosts that the plan could come to are asked at once.
            wantNamedHosts();
        }
        return new JobReader.Result(job, this, null);
    }

    private boolean isSchedulersJob() {
        return request.allocated() != null && draft.scheduler().startsAgents(request.caller());
    }

    private void wantNamedHosts() {
        AllocatedHosts allocated = request.allocated();
        for (Host host : namedHosts()) {
            if (allocated == null || !isSchedulersJob()) {
                first.want(host);
            } else if (allocated.contains(host)) {
                first.want(allocated.spelled(host));
            }
        }
    }

    private String assumption() {
        return "--dry-run asks no host, and takes "
                + Format.some(first.unheard().stream().map(Host::name).toList())
                + " to have the hardware that jrun has here";
    }

    /** The hosts that the programs name, and for a program that names none, those of the file or the allocation. */
    private List<Host> namedHosts() {
        List<HostSlots> fallback = request.hostFile().isEmpty() && request.allocated() != null
                ? request.allocated().entries()
                : request.hostFile();
        var hosts = new ArrayList<>(first.unheard());
        for (SlotRequest program : request.programs()) {
            (program.hosts().isEmpty() ? fallback : program.hosts()).forEach(entry -> hosts.add(entry.host()));
        }
        return hosts;
    }

    @Override
    public List<Host> firstHosts() {
        return first.unheard();
    }

    @Override
    public Outcome plan(Map<Host, HardwareReport> reports, Set<Host> failed) {
        ReportedHardware hardware = unreported();
        reports.forEach(hardware::add);
        failed.forEach(host -> hardware.add(host, null));
        Set<String> shown = Set.copyOf(request.warnings());
        try {
            JobSpec job = draft.jobOf(draft.place(hardware), hardware);
            if (hardware.unheard().isEmpty()) {
                boolean quiet = request.options().has(Option.QUIET);
                return new Complete(
                        job,
                        request.warnings().stream()
                                .filter(line -> !quiet && !shown.contains(line))
                                .toList());
            }
            job.hosts().forEach(hardware::want);
        } catch (LaunchException refusal) {
            if (hardware.unheard().isEmpty()) {
                throw refusal;
            }
        } finally {
            request.warnings().retainAll(shown);
        }
        return new Incomplete(hardware.unheard());
    }
}
