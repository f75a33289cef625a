package dev.jrun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.OneAtATime;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs that people run, as Debian builds them with Open MPI 4, on two hosts. */
@OneAtATime
class ApplicationsIT extends ProductTest {
    private static final String JRUN = "jrun -np 2 -host n1,n2 ";
    private static final String MDRUN = "gmx_mpi -quiet -nobackup mdrun -ntomp 1 ";
    private static final int ATOMS_PER_EDGE = 8;

    @Test
    void lammpsReadsStdinAndGetsTheEnergiesThatItGetsUnderMpirun() {
        Tools.require("lmp", "mpirun.openmpi");
        work.write("melt.in", """
                units lj
                lattice fcc 0.85
                region box block 0 6 0 6 0 6
                create_box 1 box
                create_atoms 1 box
                mass 1 1.0
                velocity all create 2.0 4711 loop geom
                pair_style lj/cut 2.5
                pair_coeff 1 1 1.0 1.0
                fix move all nve
                thermo_style custom step pe ke etotal
                thermo_modify format float %.14g
                thermo 20
                run 100
                """);
        String lammps = "lmp -log none < melt.in";

        Result ours = run(JRUN + lammps).succeedsQuietly().mentions("on 2 procs for 100 steps with 864 atoms");
        Result theirs = run("mpirun.openmpi --allow-run-as-root -mca rtc ^hwloc -np 2 -host n1,n2 " + lammps)
                .hasStatus(0);

        assertThat(energies(ours)).hasSize(6).isEqualTo(energies(theirs));
    }

    private static List<String> energies(Result lammps) {
        return lammps.lines().stream()
                .dropWhile(line -> !line.strip().startsWith("Step"))
                .skip(1)
                .takeWhile(line -> !line.startsWith("Loop time"))
                .toList();
    }

    private void writePython(String body) {
        Tools.require(Path.of("/usr/lib/python3/dist-packages/mpi4py"));
        work.write("rank.py", "import os\nfrom mpi4py import MPI\nworld = MPI.COMM_WORLD\n" + body);
    }

    @Test
    void mpi4pyRanksFormOneWorld() {
        writePython("""
                neighbours = world.Split_type(MPI.COMM_TYPE_SHARED).size
                print(world.rank, world.allgather(MPI.Get_processor_name()), neighbours)
                """);

        run("jrun -np 3 -host n1,n2 -rr /usr/bin/python3 rank.py")
                .succeedsQuietly()
                .printsPerRank(3, rank -> rank + " ['n1', 'n2', 'n1'] " + (rank == 1 ? 1 : 2));
    }

    @Test
    void pythonExceptionEndsTheJobAndIsShown() {
        writePython("""
                if world.rank == 1:
                    raise ValueError("no mesh")
                world.Barrier()
                """);

        Result result =
                run(JRUN + "/usr/bin/python3 -m mpi4py rank.py").hasStatus(1).reports("rank 1 on n2");

        assertThat(result.stderr()).contains("ValueError: no mesh");
    }

    @Test
    void openMpiDoesNotBindARankThatJrunLeftFree() {
        writePython("print(len(os.sched_getaffinity(0)))\n");
        String cpus = run("nproc").stdout().strip();

        run("OMPI_MCA_hwloc_base_binding_policy=hwthread " + JRUN + "--bind-to none /usr/bin/python3 rank.py")
                .succeedsQuietly()
                .printsLines(cpus, cpus);
    }

    /** Makes {@code DIRECTORY/topol.tpr}: a cube of argon. */
    private void prepareArgon(String directory, int steps) {
        Tools.require("gmx", "gmx_mpi");
        int atoms = ATOMS_PER_EDGE * ATOMS_PER_EDGE * ATOMS_PER_EDGE;
        work.write("topol.top", """
                [ defaults ]
                1 2
                [ atomtypes ]
                AR 39.948 0 A 0.34 0.99
                [ moleculetype ]
                AR 1
                [ atoms ]
                1 AR 1 AR AR 1 0
                [ system ]
                Argon
                [ molecules ]
                AR %d
                """.formatted(atoms));
        String positions =
                IntStream.range(0, atoms).mapToObj(ApplicationsIT::argonAtom).collect(joining());
        work.write("conf.gro", "Argon\n" + atoms + "\n" + positions + "3.2 3.2 3.2\n");
        work.write("grompp.mdp", "nsteps = " + steps + "\nnstlog = 100\ngen-vel = yes\ngen-temp = 100\ngen-seed = 1\n");
        run("mkdir -p " + directory + " && gmx -quiet -nobackup grompp -o " + directory + "/topol.tpr")
                .hasStatus(0);
    }

    private static String argonAtom(int atom) {
        double spacing = 0.4;
        int row = atom / ATOMS_PER_EDGE;
        int layer = row / ATOMS_PER_EDGE;
        return String.format(
                Locale.ROOT,
                "%5dAR      AR%5d%8.3f%8.3f%8.3f\n",
                atom + 1,
                atom + 1,
                spacing * (atom % ATOMS_PER_EDGE),
                spacing * (row % ATOMS_PER_EDGE),
                spacing * layer);
    }

    @Test
    void gromacsRunsASimulationInEachDirectory() {
        prepareArgon("short", 100);
        prepareArgon("long", 200);

        Result result = run(JRUN + MDRUN + "-multidir short long").hasStatus(0);

        assertThat(result.stderr()).contains("simulation 0 out of 2", "simulation 1 out of 2");
        assertThat(work.read("short/md.log")).contains("Writing checkpoint, step 100 ", "Finished mdrun");
        assertThat(work.read("long/md.log")).contains("Writing checkpoint, step 200 ", "Finished mdrun");
    }

    @Test
    void gromacsWritesACheckpointOnTermAndGoesOnFromIt() {
        prepareArgon(".", -1);
        // It handles signals by the time that it logs a step.
        Running job = start(JRUN + MDRUN)
                .until(
                        "a logged step",
                        _ -> work.has("md.log") && work.read("md.log").contains("Energies (kJ/mol)"));

        assertThat(work.has("state.cpt")).isFalse();
        signalJrun("TERM");

        assertThat(job.await().hasStatus(143).stderr()).contains("Using 2 MPI processes", "Received the TERM signal");
        long step = Long.parseLong(run("gmx -quiet dump -cp state.cpt | sed -n 's/^step = //p'")
                .stdout()
                .strip());
        run(JRUN + MDRUN + "-cpi state.cpt -nsteps 50").hasStatus(0);
        assertThat(work.read("md.log")).contains("Writing checkpoint, step " + (step + 50) + " ");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5"})
    void ranksStartBehindAScriptAndNumactl(Mpi mpi) {
        Tools.require("numactl");
        work.add(mpi.program("allreduce"));
        // With a command after it, the shell stays as the program's parent.
        work.script("wrapper", "\"$@\" && echo done $OMPI_COMM_WORLD_LOCAL_RANK\n");

        run(JRUN + "./wrapper numactl --cpunodebind=all ./allreduce")
                .succeedsQuietly()
                .printsLines(
                        "0 of 2, one of 1 on n1, program 0, sum 1",
                        "1 of 2, one of 1 on n2, program 0, sum 1",
                        "done 0",
                        "done 0");
    }
}
