package dev.jrun.pmi.libpmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.jrun.pmi.World;
import java.lang.foreign.Arena;

/** A {@code pmix_proc_t}. */
record Proc(String namespace, int rank) {
    static Proc at(long address) {
        return new Proc(
                Native.stringAt(address), Native.view(address, Abi.PROC_SIZE).getInt(Abi.PROC_RANK));
    }

    long write(Arena arena) {
        long address = Native.zeroed(arena, Abi.PROC_SIZE);
        Native.view(address, Abi.PROC_RANK - 1).put(namespace.getBytes(ISO_8859_1));
        Native.view(address, Abi.PROC_SIZE).putInt(Abi.PROC_RANK, rank);
        return address;
    }

    boolean isRankOf(World world) {
        return namespace.equals(world.name()) && rank >= 0 && rank < world.size();
    }

    boolean isAllOf(World world) {
        return namespace.equals(world.name()) && rank == Abi.RANK_WILDCARD;
    }
}
