package dev.jrun.launcher.plan.binding;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Lists such as {@code 0-2,5}, in which the kernel and every launcher name CPUs, cores and sockets. */
public final class CpuList {
    /** Twice the most CPUs that Linux can be built for. */
    public static final int LIMIT = 16_384;

    private CpuList() {}

    /**
     * Whether the text is a valid list. The time grows with the text's length, not with the numbers that it stands for.
     */
    public static boolean isValid(String text) {
        int count = 0;
        for (String range : text.split(",", -1)) {
            count += last(range) - first(range) + 1;
            if (first(range) < 0 || last(range) < first(range) || count > LIMIT) {
                return false;
            }
        }
        return true;
    }

    /** The numbers, in the order written. Empty if the text is not a valid list. */
    public static List<Integer> parse(String text) {
        var numbers = new ArrayList<Integer>();
        for (String range : isValid(text) ? text.split(",", -1) : new String[0]) {
            for (int number = first(range), last = last(range); number <= last; number++) {
                numbers.add(number);
            }
        }
        return numbers;
    }

    private static int first(String range) {
        int dash = range.indexOf('-');
        return number(dash < 0 ? range : range.substring(0, dash));
    }

    private static int last(String range) {
        return number(range.substring(range.indexOf('-') + 1));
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

    /** The CPUs of a mask in hexadecimal, as a list. Empty if the text is no mask, or has no CPU. */
    public static String ofMask(String mask) {
        String digits = mask.strip().replaceFirst("^0[xX]", "");
        if (digits.length() > LIMIT / 4 || !digits.matches("\\p{XDigit}+")) {
            return "";
        }
        var bits = new BigInteger(digits, 16);
        var cpus = new BitSet();
        IntStream.range(0, bits.bitLength()).filter(bits::testBit).forEach(cpus::set);
        return text(cpus);
    }

    public static BitSet set(String text) {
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
