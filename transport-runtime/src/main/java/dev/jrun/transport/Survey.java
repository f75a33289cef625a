package dev.jrun.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jrun.pmi.client.PmiClient;
import dev.jrun.pmi.client.PmiException;
import dev.jrun.transport.backend.Backend;
import dev.jrun.transport.backend.UnavailableException;
import dev.jrun.transport.survey.Note;
import dev.jrun.transport.survey.Rounds;
import dev.jrun.transport.survey.Schedule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * jrun-traffic, the rank that jrun doctor starts on each host. It takes the transports in the order of {@link
 * Agreement}, but tries all pairs and gives up on none for another's sake. It only says what it saw.
 */
final class Survey {
    private static final String DEFAULT_LIMIT_SECONDS = "3";

    /** So that a transport's own reason comes first. */
    private static final long SLACK_NANOS = 300_000_000;

    private static final String OPEN = "open";
    private static final String MISCONFIGURED = "misconfigured";

    private final Membership membership;
    private final Roster roster;
    private final Agreement agreement;
    private final Schedule schedule;
    private final Consumer<Note> notes;
    private @Nullable Rounds rounds;

    private Survey(Membership membership, Consumer<Note> notes) {
        this.membership = membership;
        this.notes = notes;
        roster = membership.roster();
        agreement = new Agreement(membership);
        schedule = Schedule.of(roster.size());
    }

    public static void main(String[] arguments) {
        int status = 0;
        try {
            run(PmiClient.connect(System.getenv()), System.getenv(), Survey::print);
        } catch (TransportException | PmiException | CompletionException fault) {
            System.err.println(fault.getMessage());
            status = 1;
        }
        // No transport is closed, since one that is broken may never finish that.
        Runtime.getRuntime().halt(status);
    }

    private static void print(Note note) {
        System.out.writeBytes((note.line() + "\n").getBytes(UTF_8));
        System.out.flush();
    }

    private static void run(PmiClient launcher, Map<String, String> variables, Consumer<Note> notes) {
        var environment = new HashMap<>(variables);
        environment.merge(Settings.TIMEOUT, DEFAULT_LIMIT_SECONDS, (own, ours) -> own.isBlank() ? ours : own);
        var membership = new Membership(new NotingClient(launcher, notes), environment);
        new Survey(membership, notes).survey();
        notes.accept(new Note.Finished());
        membership.close();
    }

    private void survey() {
        try {
            agreement.checkSettings();
        } catch (TransportException fault) {
            notes.accept(new Note.Refused(String.valueOf(fault.getMessage())));
            return;
        }
        // The switchboard needs these while a fence holds the line to the launcher.
        List<Integer> partners = schedule.partnersOf(roster.rank());
        partners.forEach(roster::contact);
        int limitSeconds = membership.settings().limitSeconds();
        List<CompletableFuture<String>> calls = partners.stream()
                .map(peer -> membership
                        .switchboard()
                        .tryCalling(peer)
                        .completeOnTimeout("no answer", 2L * limitSeconds, TimeUnit.SECONDS))
                .toList();
        tryTransports();
        for (int i = 0; i < partners.size(); i++) {
            String fault = await(calls.get(i));
            if (!fault.isEmpty()) {
                notes.accept(new Note.Uncallable(partners.get(i), fault));
            }
        }
        // A rank that left now would refuse a call that is still on its way.
        roster.fence();
    }

    private String await(CompletableFuture<String> call) {
        while (!call.thenApply(_ -> true)
                .completeOnTimeout(false, 1, TimeUnit.SECONDS)
                .join()) {
            notes.accept(new Note.Busy());
        }
        return call.join();
    }

    private void tryTransports() {
        List<String> asked = membership.settings().asked();
        List<String> transports = asked.isEmpty() ? Transports.NAMES : asked;
        for (String transport : transports) {
            if (settles(transport, transport.equals(transports.getLast()))) {
                return;
            }
        }
    }

    /** Returns whether a job would go no further than this transport. */
    private boolean settles(String transport, boolean isLast) {
        rounds = null;
        var peers = new RosterPeers(transport, membership, (peer, reason) -> {
            if (rounds != null) {
                rounds.lost(peer, reason);
            }
        });
        Backend backend = null;
        String state = OPEN;
        try {
            backend = peers.open();
            notes.accept(new Note.Opened(transport, backend.description()));
        } catch (UnavailableException fault) {
            state = fault.askedFor() ? MISCONFIGURED : "unavailable";
            notes.accept(new Note.Unavailable(transport, fault.askedFor(), String.valueOf(fault.getMessage())));
        }
        List<String> states = gather(transport + "-state", state);
        boolean isFinal = isLast || states.contains(MISCONFIGURED);
        if (!states.contains(OPEN) || (states.size() > 1 && !isFinal)) {
            return isFinal;
        }
        boolean sound = trade(transport, peers, backend);
        return isFinal
                || !gather(transport + "-sound", Boolean.toString(sound)).contains("false")
                || !Transports.settingsOf(transport, membership.settings()).isEmpty();
    }

    /** The different words that the ranks give. */
    private List<String> gather(String subject, String word) {
        roster.put(subject, word);
        return agreement.decide(
                subject,
                () -> IntStream.range(0, roster.size())
                        .mapToObj(rank -> roster.get(rank, subject).getFirst())
                        .distinct()
                        .toList());
    }

    private boolean trade(String transport, RosterPeers peers, @Nullable Backend backend) {
        if (backend == null) {
            IntStream.range(0, Rounds.fenceCount(schedule)).forEach(_ -> roster.fence());
            return false;
        }
        List<Integer> partners = schedule.partnersOf(roster.rank());
        rounds = new Rounds(
                backend,
                roster.rank(),
                partners.stream().filter(peers::hasOpened).toList(),
                new RosterMeeting(roster, transport + "-ungreeted"),
                notes,
                TimeUnit.SECONDS.toNanos(membership.settings().limitSeconds()) + SLACK_NANOS);
        return rounds.run(transport, partners);
    }

    private record RosterMeeting(Roster roster, String key) implements Rounds.Meeting {
        @Override
        public void fence() {
            roster.fence();
        }

        @Override
        public void publishUngreeted(List<Integer> peers) {
            roster.put(key, peers.stream().map(String::valueOf).toArray(String[]::new));
        }

        @Override
        public List<Integer> ungreetedOf(int peer) {
            return roster.get(peer, key).stream()
                    .filter(word -> !word.isEmpty())
                    .map(Integer::valueOf)
                    .toList();
        }
    }

    /** Notes each fence, from which the doctor can tell whose rank hangs. */
    private record NotingClient(PmiClient launcher, Consumer<Note> notes) implements PmiClient {
        @Override
        public int rank() {
            return launcher.rank();
        }

        @Override
        public int size() {
            return launcher.size();
        }

        @Override
        public void put(String key, byte[] value) {
            launcher.put(key, value);
        }

        @Override
        public void fence() {
            notes.accept(new Note.Waiting());
            launcher.fence();
        }

        @Override
        public byte[] get(int rank, String key) {
            return launcher.get(rank, key);
        }

        @Override
        public void close() {
            launcher.close();
        }
    }
}
