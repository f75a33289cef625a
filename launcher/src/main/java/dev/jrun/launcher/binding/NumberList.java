package dev.jrun.launcher.binding;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;

/** Lists such as {@code 0-2,5}, in which the kernel and every launcher name CPUs, cores and sockets. */
public final class NumberList {
    /** Twice the most CPUs that Linux can be built for. */
    public static final int LIMIT = 16_384;

    private NumberList() {}

    /** In the order written. Empty if the text is no such list. */
    public static List<Integer> parse(String text) {
        var numbers = new ArrayList<Integer>();
        for (String range : text.split(",", -1)) {
            int dash = range.indexOf('-');
            int first = number(dash < 0 ? range : range.substring(0, dash));
            int last = dash < 0 ? first : number(range.substring(dash + 1));
            if (first < 0 || last < first || numbers.size() + last - first >= LIMIT) {
                return List.of();
            }
            for (int number = first; number <= last; number++) {
                numbers.add(number);
            }
        }
        return numbers;
    }

    /** A number below the limit, or -1. */
    public static int number(String digits) {
        int number = digits.isEmpty() ? -1 : 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = digits.charAt(i) - '0';
            number = 10 * number + digit;
            if (digit < 0 || digit > 9 || number >= LIMIT) {
                return -1;
            }
        }
        return number;
    }

    static BitSet set(String text) {
        var set = new BitSet();
        for (int number : parse(text.strip())) {
            set.set(number);
        }
        return set;
    }

    public static String text(BitSet set) {
        var ranges = new StringJoiner(",");
        for (int first = set.nextSetBit(0); first >= 0; first = set.nextSetBit(set.nextClearBit(first))) {
            int last = set.nextClearBit(first) - 1;
            ranges.add(first == last ? Integer.toString(first) : first + "-" + last);
        }
        return ranges.toString();
    }
}
