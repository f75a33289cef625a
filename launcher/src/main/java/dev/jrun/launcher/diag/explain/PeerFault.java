package dev.jrun.launcher.diag.explain;

import java.util.List;

/** What a rank says of its peers, by jrun's own entries alone: a site's entries reach the hosts later. */
public enum PeerFault {
    NONE,
    GONE,
    /** A peer gave no reply, which the rank's own link can cause too. */
    UNREACHABLE,
    /** The rank waited until a collective timed out. */
    LATE;

    /** The end of the output counts first, since a rank may have outlived an earlier error. */
    private static final int LAST_CHARACTERS = 4096;

    private static final ErrorMatcher MATCHER = new ErrorMatcher(ErrorCatalog.of(List.of()), FailureKind.RANK_FAILED);

    public static PeerFault shownBy(String output) {
        ErrorMatcher.Match match =
                MATCHER.recognise(output.substring(Math.max(0, output.length() - LAST_CHARACTERS)), 0);
        if (match == null && output.length() > LAST_CHARACTERS) {
            match = MATCHER.recognise(output, 0);
        }
        KnownError.Kind kind =
                match == null ? KnownError.Kind.OFF : match.entry().kind();
        return switch (kind) {
            case CONSEQUENCE -> GONE;
            case NO_REPLY -> UNREACHABLE;
            case WAITED -> LATE;
            default -> NONE;
        };
    }
}
