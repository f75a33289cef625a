package dev.jrun.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ProcessMappingTest {
    @Test
    void evenBlocksAreOneTripleAtAnySize() {
        assertThat(ProcessMapping.of(
                        IntStream.range(0, 1_000_000).map(rank -> rank / 100).toArray()))
                .isEqualTo("(vector,(0,10000,100))");
    }

    @Test
    void cyclicPlacementIsSpelledOutUntilItIsTooLong() {
        assertThat(ProcessMapping.of(new int[] {0, 1, 0, 1})).isEqualTo("(vector,(0,2,1),(0,2,1))");
        assertThat(ProcessMapping.of(
                        IntStream.range(0, 166).map(rank -> rank % 2).toArray()))
                .hasSize(672);
        assertThat(ProcessMapping.of(
                        IntStream.range(0, 167).map(rank -> rank % 2).toArray()))
                .isNull();
    }

    @Property(seed = "4", tries = 300)
    void mappingGivesEachRankItsHostInOrderOfAppearance(
            @ForAll @Size(min = 1, max = 60) List<@IntRange(max = 4) Integer> hosts) {
        var nodes = new ArrayList<Integer>();
        var triple = Pattern.compile("\\((\\d+),(\\d+),(\\d+)\\)")
                .matcher(ProcessMapping.of(hosts.stream().mapToInt(host -> host).toArray()));
        while (triple.find()) {
            for (int i = 0; i < Integer.parseInt(triple.group(2)); i++) {
                nodes.addAll(
                        Collections.nCopies(Integer.parseInt(triple.group(3)), Integer.parseInt(triple.group(1)) + i));
            }
        }
        List<Integer> appearance = hosts.stream().distinct().toList();
        assertThat(nodes).isEqualTo(hosts.stream().map(appearance::indexOf).toList());
    }
}
