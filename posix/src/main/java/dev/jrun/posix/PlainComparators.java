package dev.jrun.posix;

import java.util.Comparator;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * What scripts/lib/Desugar.java calls in place of Comparator's methods of the same names. Those make serializable lambdas, which
 * no AOT cache holds, and the first takes 4 ms. thenComparing takes its receiver as the first argument.
 */
public final class PlainComparators {
    private PlainComparators() {}

    public static <T, K extends Comparable<? super K>> Comparator<T> comparing(Function<? super T, ? extends K> key) {
        return (one, other) -> key.apply(one).compareTo(key.apply(other));
    }

    public static <T, K> Comparator<T> comparing(Function<? super T, ? extends K> key, Comparator<? super K> order) {
        return (one, other) -> order.compare(key.apply(one), key.apply(other));
    }

    public static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {
        return (one, other) -> Integer.compare(key.applyAsInt(one), key.applyAsInt(other));
    }

    public static <T> Comparator<T> thenComparing(Comparator<T> first, Comparator<? super T> second) {
        return (one, other) -> {
            int order = first.compare(one, other);
            return order != 0 ? order : second.compare(one, other);
        };
    }

    public static <T, K extends Comparable<? super K>> Comparator<T> thenComparing(
            Comparator<T> first, Function<? super T, ? extends K> key) {
        return thenComparing(first, PlainComparators.<T, K>comparing(key));
    }

    public static <T> Comparator<T> thenComparingInt(Comparator<T> first, ToIntFunction<? super T> key) {
        return thenComparing(first, PlainComparators.<T>comparingInt(key));
    }
}
