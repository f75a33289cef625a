package dev.jrun.pmi.libpmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Builds an array of {@code pmix_info_t} in an arena. libpmix 4.2 exports no function that does. */
final class InfoArray {
    private final Arena arena;
    private final List<Entry> entries = new ArrayList<>();

    private record Entry(String key, short type, long data) {}

    InfoArray(Arena arena) {
        this.arena = arena;
    }

    InfoArray flag(String key, boolean value) {
        return add(key, Abi.TYPE_BOOL, value ? 1 : 0);
    }

    InfoArray uint16(String key, int value) {
        return add(key, Abi.TYPE_UINT16, value);
    }

    InfoArray uint32(String key, int value) {
        return add(key, Abi.TYPE_UINT32, value);
    }

    InfoArray rank(String key, int value) {
        return add(key, Abi.TYPE_RANK, value);
    }

    InfoArray string(String key, String value) {
        return add(key, Abi.TYPE_STRING, Native.string(arena, value));
    }

    InfoArray nested(String key, InfoArray value) {
        long array = Native.zeroed(arena, Abi.ARRAY_SIZE);
        Native.view(array, Abi.ARRAY_SIZE)
                .putShort(0, Abi.TYPE_INFO)
                .putLong(Abi.ARRAY_COUNT, value.count())
                .putLong(Abi.ARRAY_ELEMENTS, value.write());
        return add(key, Abi.TYPE_ARRAY, array);
    }

    private InfoArray add(String key, short type, long data) {
        entries.add(new Entry(key, type, data));
        return this;
    }

    int count() {
        return entries.size();
    }

    long write() {
        long array = Native.zeroed(arena, (long) Abi.INFO_SIZE * count());
        long address = array;
        for (Entry entry : entries) {
            ByteBuffer info = Native.view(address, Abi.INFO_SIZE);
            info.put(entry.key().getBytes(ISO_8859_1)).putShort(Abi.INFO_TYPE, entry.type());
            // The data is a union. On a little-endian machine its narrow members are the low bytes of a long.
            info.putLong(Abi.INFO_DATA, entry.data());
            address += Abi.INFO_SIZE;
        }
        return array;
    }
}
