package dev.jrun.launcher.ring.server;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.Launches;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.ring.ledger.LedgerKeeper;
import dev.jrun.launcher.ring.ledger.RingLedger;
import dev.jrun.launcher.ring.member.RingConfig;
import dev.jrun.posix.libc.Processes;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A ring whose one member, with three slots, is this host. */
final class FakeRing implements RingView {

    final List<List<Claim>> announced = new ArrayList<>();

    @Nullable
    String refusal;

    @Nullable
    EventLoop loop;

    @Override
    public String name() {
        return RingAvailability.DEFAULT_NAME;
    }

    @Override
    public String allocation() {
        return "";
    }

    @Override
    public @Nullable String refusalOf(Map<String, String> environment) {
        return refusal;
    }

    @Override
    public boolean hasOwnLogin() {
        return true;
    }

    @Override
    public View view() {
        return new View(List.of(self()), List.of(), false);
    }

    @Override
    public Member self() {
        return new Member(new Host(Processes.hostName()), Processes.hostName(), 3, "", true, 1L << 30, 0);
    }

    @Override
    public TcpContext network() {
        return new RingConfig(
                        name(),
                        "",
                        "00".repeat(32),
                        Launches.of("app").settings().ports(),
                        0,
                        "",
                        0)
                .network(loop);
    }

    @Override
    public SlotLedger ledgerOn(EventLoop jobsLoop) {
        return new RingLedger(network().on(jobsLoop), "", () -> "", new LedgerKeeper(_ -> true));
    }

    @Override
    public void announce(List<Claim> claims) {
        announced.add(claims);
    }
}
