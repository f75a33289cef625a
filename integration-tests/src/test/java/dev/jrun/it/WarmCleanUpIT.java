package dev.jrun.it;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Warm;
import org.junit.jupiter.api.Test;

@Warm
class WarmCleanUpIT extends CleanUpIT {
    @Test
    void killedMemberOfTheCallersHostLeavesNothingAndIsReported() {
        work.add(Mpi.OPEN_MPI_4.program("hold"));
        Running job = start("jrun -np 4 -host head,n1 ./hold").awaitOutput(4, "ready");

        host("head").jvm().signal("KILL");

        job.endsPromptly().hasStatus(125).reports("member on this host was lost");
    }
}
