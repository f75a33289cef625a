package dev.jrun.launcher.placement;

import static dev.jrun.scheduler.HostSlots.UNSTATED;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** One list of hosts, which deals out ranks to the programs that share it. */
final class Pool {
    private record Turn(int host, int slots) {}

    private final Inventory inventory;
    private final List<Turn> mentions = new ArrayList<>();
    /** Whether the list gives a count, or implies one by repeating a host. */
    private final boolean counted;

    private final Queue<Turn> waiting = new ArrayDeque<>();
    private int demand;
    private int dealt;
    private int currentHost;
    private int leftInTurn;

    Pool(Inventory inventory, List<HostSlots> hosts) {
        this.inventory = inventory;
        var seen = new BitSet();
        boolean anyCount = false;
        for (HostSlots mention : hosts) {
            int host = inventory.idOf(mention.host());
            anyCount |= mention.slots() != UNSTATED || seen.get(host);
            seen.set(host);
            mentions.add(new Turn(host, mention.slots() == UNSTATED ? 1 : mention.slots()));
        }
        counted = anyCount;
    }

    long slotCount() {
        long slots = 0;
        for (Turn mention : mentions) {
            slots += mention.slots();
        }
        return slots;
    }

    /** Notes each host that may take ranks, with its stated slots. Of several lists, the one with most counts. */
    void describeHosts(Map<Integer, Integer> slotsByHost) {
        var sums = new HashMap<Integer, Integer>();
        for (Turn mention : mentions) {
            if (mention.slots() > 0) {
                int sum = Math.min(sums.getOrDefault(mention.host(), 0) + mention.slots(), HostSlots.LIMIT);
                sums.put(mention.host(), sum);
                slotsByHost.put(
                        mention.host(), Math.max(slotsByHost.getOrDefault(mention.host(), 0), counted ? sum : 0));
            }
        }
    }

    /** Even blocks depend on the total, so every program's ranks are announced before the first is dealt. */
    void expect(int ranks) {
        demand += ranks;
    }

    /** The host of the next rank. */
    int deal() {
        if (dealt == 0) {
            lineUp();
        }
        while (leftInTurn == 0) {
            beginTurn();
        }
        leftInTurn--;
        dealt++;
        return currentHost;
    }

    private void lineUp() {
        for (int i = 0; i < mentions.size(); i++) {
            int evenBlock = demand / mentions.size() + (i < demand % mentions.size() ? 1 : 0);
            waiting.add(counted ? mentions.get(i) : new Turn(mentions.get(i).host(), evenBlock));
        }
    }

    /** Once every host has had its turn, the first has another. A full host drops out. */
    private void beginTurn() {
        Turn turn = waiting.poll();
        if (turn == null) {
            throw new LaunchException(
                    "the hosts have room for " + dealt + " of the " + demand + " ranks",
                    "Ask for fewer ranks, add hosts, or raise their slots and max_slots.");
        }
        currentHost = turn.host();
        leftInTurn = inventory.reserve(currentHost, Math.min(turn.slots(), demand - dealt));
        if (leftInTurn > 0) {
            waiting.add(turn);
        }
    }
}
