package dev.jrun.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SharedMemoryFilesTest {
    @Test
    void mpichNamesHoldTheFnv1aHashOfTheWorldName() {
        assertThat(SharedMemoryFiles.namePrefixes("foobar"))
                .containsExactly("mpich_shm_bf9cf968_", "mpich_vci_bf9cf968_");
    }
}
