package dev.jrun.launcher.plan.container;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApptainerTest {
    private static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }

    private static ApptainerIsolation isolation(String line, Map<String, String> environment) {
        return ApptainerIsolation.of(words(line), "", environment);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apptainer exec i.sif app -e                          | i.sif | app -e                   | false
            numactl -l /usr/bin/singularity -q exec -e i.sif app | i.sif | app                      | true
            apptainer exec -eB /a --env A=1 --pwd=/x i.sif app   | i.sif | app                      | true
            apptainer exec -B/e --nv --containall i.sif app      | i.sif | app                      | true
            apptainer run --cleanenv=false i.sif x               | i.sif | /.singularity.d/runscript x | false
            """)
    void imageAndProgramAreFoundBehindTheOptions(String line, String image, String program, boolean cleans) {
        assertThat(ApptainerCommand.in(words(line)))
                .extracting(ApptainerCommand::image, ApptainerCommand::program)
                .containsExactly(image, words(program));
        assertThat(isolation(line, Map.of()).cleansEnvironment()).isEqualTo(cleans);
    }

    @Test
    void otherCommandsAreNoContainers() {
        assertThat(ApptainerCommand.in(words("apptainer build i.sif def"))).isNull();
        assertThat(isolation("./app -e", Map.of())).isNull();
        assertThat(isolation("./app singularity.in -e", Map.of())).isNull();
    }

    @Test
    void copiesAreEscapedAndLeaveTheUsersAndTheImagesOwn() {
        var entries =
                new ArrayList<>(List.of("A=$x", "B=1", "APPTAINERENV_B=2", "PATH=/p", "INHERITED=1", "odd-name=1"));

        isolation("apptainer exec i app", Map.of("APPTAINER_CLEANENV", "1"))
                .addCopies(entries, name -> !name.equals("INHERITED"));

        assertThat(entries.subList(6, entries.size())).containsExactly("APPTAINERENV_A=\\$x");
    }

    @ParameterizedTest
    @CsvSource({
        "'', '^vader,sm,smcuda'",
        "^openib, '^openib,vader,sm,smcuda'",
        "'self,vader,tcp', 'self,tcp'",
        "'self,vader', 'self,tcp'"
    })
    void openMpiKeepsOffSharedMemoryWhereProcessIdsRepeat(String given, String expected) {
        var environment = new HashMap<>(Map.of("OMPI_MCA_btl", given));

        isolation("apptainer exec --pid i app", environment).addShared(environment, "");

        assertThat(environment).containsEntry("OMPI_MCA_btl", expected);
    }
}
