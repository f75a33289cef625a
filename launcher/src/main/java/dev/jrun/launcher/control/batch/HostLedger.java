package dev.jrun.launcher.control.batch;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.process.HostNotes;
import dev.jrun.launcher.plan.slots.LedgerEntry;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ledger of the jobs that are started on this host, in one allocation or in none. Each job's entry is its {@link HostNotes}. */
public final class HostLedger implements SlotLedger {
    private final HostNotes notes;
    private @Nullable LedgerEntry own;
    private @Nullable Reply reply;

    public HostLedger(String allocation) {
        notes = new HostNotes("slots " + allocation);
    }

    @Override
    public @Nullable Reply ask(Request request) {
        // A job that must go on waiting changes nothing, so it leaves the lock to others.
        if (own != null && own.ticket() != 0) {
            LedgerEntry.Decision outlook = decide(request, notes.others());
            if (!outlook.reply().granted()) {
                return outlook.reply();
            }
        }
        try {
            notes.update(texts -> {
                LedgerEntry.Decision decision = decide(request, texts);
                own = decision.entry();
                reply = decision.reply();
                return own == null ? "" : textOf(own);
            });
            return reply;
        } catch (Errno refused) {
            if (request.otherwise() == Otherwise.QUEUE && refused.code() != Errno.EAGAIN) {
                throw new LaunchException(
                        "cannot keep a place in the queue for --wait: " + refused.getMessage(),
                        "Start a ring first, with jrun ring start.");
            }
            return null;
        }
    }

    @Override
    public void replace(Map<String, Share> claim) {
        var _ = ask(Request.entering(claim));
    }

    private LedgerEntry.Decision decide(Request request, List<String> texts) {
        var others = new ArrayList<LedgerEntry>();
        for (String text : texts) {
            others.add(parse(text));
        }
        return LedgerEntry.decide(request, own, others);
    }

    private static String textOf(LedgerEntry entry) {
        var text = new StringBuilder().append(entry.ticket());
        for (Map.Entry<String, Share> host : entry.hosts().entrySet()) {
            text.append(' ')
                    .append(host.getKey())
                    .append(' ')
                    .append(host.getValue().slots())
                    .append(' ')
                    .append(host.getValue().gpus());
        }
        return text.toString();
    }

    private static LedgerEntry parse(String text) {
        String[] words = text.split(" ", -1);
        var hosts = new HashMap<String, Share>();
        for (int i = 1; i + 2 < words.length; i += 3) {
            hosts.put(words[i], new Share(Integer.parseInt(words[i + 1]), Integer.parseInt(words[i + 2])));
        }
        return new LedgerEntry(Long.parseLong(words[0]), hosts);
    }

    @Override
    public void close() {
        notes.close();
    }
}
