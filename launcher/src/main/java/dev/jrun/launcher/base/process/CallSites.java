package dev.jrun.launcher.base.process;

import dev.jrun.launcher.base.process.FileScan.Section;
import dev.jrun.posix.ByteText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds where an x86-64 program calls a function of a shared library, so that constant arguments can be read. */
public final class CallSites {
    /** Four arguments take up to 30 bytes of code. */
    private static final int ARGUMENT_BYTES = 32;

    /** A multiple of the size of a symbol and of a relocation. */
    private static final int BLOCK_BYTES = 240 << 10;

    private static final int ENTRY_BYTES = 24;
    private static final int MAX_NAMES_BYTES = 16 << 20;
    private static final int MACHINE_OFFSET = 18;
    private static final String X86_64 = "\76\0";

    /** The machine code that leads up to one call, and the address of its first byte. */
    public record Site(String code, long address) {
        /** Whether the code has an operand that refers to this address. */
        public boolean refersTo(long variable) {
            ByteBuffer bytes = ByteBuffer.wrap(ByteText.bytes(code)).order(ByteOrder.LITTLE_ENDIAN);
            for (int at = 0; at + Integer.BYTES <= bytes.limit(); at++) {
                if (target(bytes, at, address) == variable) {
                    return true;
                }
            }
            return false;
        }
    }

    private record Jump(long address, Site arguments) {}

    private final FileScan program;

    public CallSites(FileScan program) {
        this.program = program;
    }

    /** Empty too if the program is for another processor. */
    public List<Site> of(String function) throws IOException {
        long slot = FileScan.text(program.read(MACHINE_OFFSET, 2)).equals(X86_64) ? slotOf(function) : -1;
        if (slot < 0) {
            return List.of();
        }
        var entries = new HashSet<>(Set.of(slot));
        for (String stubs : List.of(".plt", ".plt.sec", ".plt.got")) {
            // A stub is aligned, and may have an endbr64 before its jump.
            jumps(stubs, Set.of(slot)).forEach(jump -> entries.add(jump.address() & -Long.BYTES));
        }
        return jumps(".text", entries).stream().map(Jump::arguments).toList();
    }

    /** The address at which the loader puts an imported symbol, or a pointer to it. -1 if there is none. */
    public long slotOf(String symbol) throws IOException {
        Section strings = program.section(".dynstr");
        if (strings == null) {
            return -1;
        }
        String names = FileScan.text(
                program.read(strings.start(), Math.clamp(strings.end() - strings.start(), 0, MAX_NAMES_BYTES)));
        var indexes = new HashSet<Long>();
        forEachBlock(".dynsym", 0, (block, offset, _) -> {
            for (int at = 0; at + ENTRY_BYTES <= block.limit(); at += ENTRY_BYTES) {
                if (names.startsWith(symbol + "\0", block.getInt(at))) {
                    indexes.add((offset + at) / ENTRY_BYTES);
                }
            }
        });
        var slots = new ArrayList<Long>();
        for (String relocations : List.of(".rela.plt", ".rela.dyn")) {
            forEachBlock(relocations, 0, (block, _, _) -> {
                for (int at = 0; at + ENTRY_BYTES <= block.limit(); at += ENTRY_BYTES) {
                    if (indexes.contains(block.getLong(at + Long.BYTES) >>> 32)) {
                        slots.add(block.getLong(at));
                    }
                }
            });
        }
        return slots.isEmpty() ? -1 : slots.getFirst();
    }

    /** Whether a variable's slot holds a pointer to it, and not the variable itself. */
    public boolean isInGot(long slot) throws IOException {
        Section got = program.section(".got");
        return got != null && slot >= got.address() && slot < got.address() + got.end() - got.start();
    }

    private List<Jump> jumps(String section, Set<Long> targets) throws IOException {
        var found = new ArrayList<Jump>();
        forEachBlock(section, 2 * ARGUMENT_BYTES, (block, offset, address) -> {
            String code = FileScan.text(block.duplicate());
            int previousEnd = 0;
            for (int at = 0; at + 1 + Integer.BYTES <= code.length(); at++) {
                int length = opcodeBytes(code, at);
                if (length > 0
                        && at + length + Integer.BYTES <= code.length()
                        && targets.contains(target(block, at + length, address))) {
                    // Blocks overlap, and each keeps the jumps whose arguments it holds whole.
                    if ((offset == 0 || at >= ARGUMENT_BYTES) && at < BLOCK_BYTES + ARGUMENT_BYTES) {
                        int start = Math.clamp(previousEnd, Math.max(0, at - ARGUMENT_BYTES), at);
                        found.add(new Jump(address + at, new Site(code.substring(start, at), address + start)));
                    }
                    previousEnd = at + length + Integer.BYTES;
                }
            }
        });
        return found;
    }

    /** 1 for a direct call or jump, 2 for one through a slot, and otherwise 0. */
    private static int opcodeBytes(String code, int at) {
        return switch (code.charAt(at)) {
            case 0xe8, 0xe9 -> 1;
            case 0xff -> code.charAt(at + 1) == 0x15 || code.charAt(at + 1) == 0x25 ? 2 : 0;
            default -> 0;
        };
    }

    /** An operand counts from its own end. */
    private static long target(ByteBuffer code, int at, long address) {
        return address + at + Integer.BYTES + code.getInt(at);
    }

    private interface BlockAction {
        void accept(ByteBuffer block, long offset, long address);
    }

    private void forEachBlock(String name, int overlapBytes, BlockAction action) throws IOException {
        Section section = program.section(name);
        long bytes = section == null ? 0 : Math.min(section.end(), program.size()) - section.start();
        for (long offset = 0; section != null && offset < bytes; offset += BLOCK_BYTES) {
            ByteBuffer block =
                    program.read(section.start() + offset, (int) Math.min(BLOCK_BYTES + overlapBytes, bytes - offset));
            action.accept(block.order(ByteOrder.LITTLE_ENDIAN), offset, section.address() + offset);
        }
    }
}
