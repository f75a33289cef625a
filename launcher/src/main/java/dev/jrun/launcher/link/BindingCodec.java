package dev.jrun.launcher.link;

import dev.jrun.launcher.job.Binding;
import dev.jrun.launcher.job.Binding.Level;
import java.util.HashMap;
import java.util.Map;

/** The wire form of a binding: its components, in order. */
final class BindingCodec {
    private BindingCodec() {}

    static void write(FrameWriter out, Binding binding) {
        out.constant(binding.mapBy()).number(binding.ranksPerObject());
        out.constant(binding.bindTo()).number(binding.objectsPerRank());
        out.number(binding.processorsPerRank()).text(binding.processorSet());
        out.flag(binding.countHwthreads()).flag(binding.overloadAllowed());
        out.number(binding.slots().size());
        for (Map.Entry<Integer, String> slot : binding.slots().entrySet()) {
            out.number(slot.getKey()).text(slot.getValue());
        }
        out.texts(binding.cpuLists()).flag(binding.report()).number(binding.gpusPerRank());
    }

    static Binding read(FrameReader in) throws FrameException {
        return new Binding(
                in.constant(Level.values()),
                in.number(),
                in.constant(Level.values()),
                in.number(),
                in.number(),
                in.text(),
                in.flag(),
                in.flag(),
                readSlots(in),
                in.texts(),
                in.flag(),
                in.number());
    }

    private static Map<Integer, String> readSlots(FrameReader in) throws FrameException {
        var slots = new HashMap<Integer, String>();
        for (int left = in.count(); left > 0; left--) {
            slots.put(in.number(), in.text());
        }
        return slots;
    }
}
