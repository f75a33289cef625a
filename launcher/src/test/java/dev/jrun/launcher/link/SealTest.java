package dev.jrun.launcher.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SealTest {
    private final Seal sender = new Seal(new byte[] {1}, new byte[] {2});
    private final Seal receiver = new Seal(new byte[] {2}, new byte[] {1});

    @Property(seed = "1", tries = 20)
    void bytesSurviveAnySplitting(
            @ForAll @IntRange(min = 1, max = 200_000) int size, @ForAll @IntRange(min = 1, max = 70_000) int piece)
            throws FrameException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        byte[] sealed = sender.close(bytes, 0, bytes.length);

        var opened = new ByteArrayOutputStream();
        for (int start = 0; start < sealed.length; start += piece) {
            opened.writeBytes(receiver.open(
                    ByteBuffer.wrap(Arrays.copyOfRange(sealed, start, Math.min(sealed.length, start + piece)))));
        }

        assertThat(Arrays.mismatch(opened.toByteArray(), bytes)).isEqualTo(-1);
    }

    @Test
    void changeToAnyBitIsFound() {
        byte[] sealed = sender.close(new byte[] {1, 2, 3}, 0, 3);
        for (int bit = 0; bit < 8 * sealed.length; bit++) {
            // A changed length waits for more bytes.
            byte[] changed = Arrays.copyOf(sealed, bit < Integer.SIZE ? 70_000 : sealed.length);
            changed[bit / 8] ^= (byte) (1 << bit % 8);

            assertThatThrownBy(() -> new Seal(new byte[] {2}, new byte[] {1}).open(ByteBuffer.wrap(changed)))
                    .isInstanceOf(FrameException.class);
        }
    }

    @Test
    void replayedRecordIsRefused() throws FrameException {
        byte[] sealed = sender.close(new byte[] {7}, 0, 1);

        assertThat(receiver.open(ByteBuffer.wrap(sealed))).containsExactly(7);
        assertThatThrownBy(() -> receiver.open(ByteBuffer.wrap(sealed))).isInstanceOf(FrameException.class);
    }

    @Test
    void reflectedRecordIsRefused() {
        assertThatThrownBy(() -> sender.open(ByteBuffer.wrap(sender.close(new byte[] {7}, 0, 1))))
                .isInstanceOf(FrameException.class);
    }
}
