package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The built-in ssh client, against real sshd. */
class JschIT extends ProductTest {
    private static final String JRUN = "jrun --launcher jsch ";
    private static final String ON_N1 = JRUN + "-np 1 -host n1 hostname";

    @BeforeEach
    void letTestsChangeSshFiles() {
        cluster().restoreSshFilesAfterwards();
    }

    @Test
    void isTheDefaultThroughoutTheTreeWhereThereIsNoSsh() {
        List.of("head", "n1").forEach(host -> cluster().mount(host, "/usr/bin/ssh", "--bind", "/dev/null"));
        work.add(Mpi.MPICH_5.program("allreduce"));

        run("jrun -v --fanout 1 -np 2 -host n1,n2 ./allreduce")
                .hasStatus(0)
                .reports("to n1 with the built-in ssh client (JSch), as there is no ssh", "to n2 with the built-in")
                .doesNotReport("flat")
                .printsLines("0 of 2, one of 1 on n1, program 0, sum 1", "1 of 2, one of 1 on n2, program 0, sum 1");
        run("jrun --launcher ssh -np 1 -host n1 true").isRefused(125, "there is no ssh", "--launcher jsch");
    }

    @Test
    void followsTheConfigurationThroughAJumpHostAndCarriesStreamsExactly() {
        cluster().setSshConfig("""
                HOST=node
                \thostname = n2
                \tUser guest
                \tIdentityFile "~/.ssh/other key"
                \tProxyJump root@n1:22
                """.replace("\n", "\r\n"));
        run("""
                cp ~/.ssh/id_ed25519 ~/.ssh/'other key'
                head -c 8M /dev/urandom | base64 >data
                """ + JRUN + "-np 1 -host node sh -c 'cat; echo $(id -un) ${SSH_CLIENT%% *} $(hostname) >who' <data |"
                        + " cmp - data && cat who")
                .succeedsQuietly()
                .printsLines("guest 10.77.0.1 n2");
    }

    @Test
    void reachesAnotherPortWithOtherKindsOfKey() {
        cluster()
                .setSshConfig(
                        "Host alias\nHostName 127.0.0.1\nPort 2222\nIdentityFile " + work.directory() + "/user\n");

        run("""
                ssh-keygen -q -t ecdsa -N '' -f host && ssh-keygen -q -t rsa -b 2048 -N '' -f user
                echo StrictHostKeyChecking accept-new >>~/.ssh/config
                /usr/sbin/sshd -f /dev/null -h $PWD/host -p 2222 -oPidFile=$PWD/pid -oStrictModes=no \\
                    -oAuthorizedKeysFile=$PWD/user.pub -oSetEnv=TMPDIR=/run/tmp
                until [ -s pid ]; do sleep 0.05; done
                trap 'kill $(<pid)' EXIT
                """ + JRUN
                        + "-np 1 -host alias sh -c 'echo ${SSH_CLIENT##* }' && ssh -oStrictHostKeyChecking=yes alias true")
                .succeedsQuietly()
                .printsLines("2222");
    }

    @Test
    void keyWithAPassphraseWorksThroughTheAgentAndIsNamedWithoutIt() {
        run("cp ~/.ssh/id_ed25519 plain && ssh-keygen -q -p -N secret-words -f ~/.ssh/id_ed25519")
                .hasStatus(0);

        run(ON_N1).isRefused(125, "cannot log in to n1", "id_ed25519 needs a passphrase", "ssh-add");
        run("ssh-agent sh -c 'ssh-add -q plain && " + ON_N1 + "'")
                .succeedsQuietly()
                .printsLines("n1");
    }

    @Test
    void hashedEntriesAreKnownAndOtherHostsAreNot() {
        run("cd ~/.ssh && sed -i 's/^[^ ]*/n1/' known_hosts && ssh-keygen -H -f known_hosts && grep -q '^|1|' known_hosts")
                .hasStatus(0);

        run(ON_N1).succeedsQuietly().printsLines("n1");
        run(JRUN + "-np 1 -host n2 true").isRefused(125, "cannot log in to n2: its host key is unknown", "SHA256:");
    }

    @Test
    void newKeyIsRecordedIfTheUserSaysSoButAChangedOneIsNeverAccepted() {
        cluster().setSshConfig("StrictHostKeyChecking no\nHashKnownHosts yes");
        run("echo \"n2 $(<~/.ssh/id_ed25519.pub)\" >~/.ssh/known_hosts").hasStatus(0);

        run(ON_N1 + " && ssh -oStrictHostKeyChecking=yes n1 true").succeedsQuietly();
        run(JRUN + "-np 1 -host n2 true").isRefused(125, "n2: its host key has changed", "known_hosts, line 1");
    }

    @Test
    void revokedKeyIsRefused() {
        run("key=$(cut -d' ' -f2- ~/.ssh/known_hosts); echo \"@revoked * $key\" >>~/.ssh/known_hosts; " + ON_N1)
                .isRefused(125, "revoked", "line 2");
    }

    @Test
    void failedLoginsSayWhy() {
        cluster().setSshConfig("Host n1\nPort 2\nHost n2\nProxyCommand nc %h %p\nHost far\nProxyJump n3");

        run(ON_N1).isRefused(125, "n1: the connection was refused", "leads to n1, port 2");
        run(JRUN + "-np 1 -host n2 true").isRefused(125, "config, line 4", "cannot follow ProxyCommand");
        run(JRUN + "-np 1 -host far true").isRefused(125, "far: the jump host cannot connect to it");
        run(JRUN + "-np 1 -host nowhere true").isRefused(125, "nowhere: unknown host");
        run(JRUN + "-bootstrap-exec-args -4 -np 1 -host n4 true").isRefused(125, "takes no arguments such as -4");
    }

    @Test
    void deadAgentIsReportedAndTheOtherRanksEnd() {
        Running job = start(JRUN + "-np 2 -host n1,n2 sh -c 'echo ready; exec sleep 600'")
                .awaitOutput(2, "ready");
        assertThat(host("head").processes()).noneMatch(process -> process.name().equals("ssh"));

        host("n1").jvm().signal("KILL");

        job.endsPromptly().hasStatus(125).reports("lost n1");
    }

    @Test
    void ranksEndWhenJrunIsKilled() {
        Running job = start(JRUN + "-np 2 -host n1,n2 sh -c 'echo ready; exec sleep 600'")
                .awaitOutput(2, "ready");

        signalJrun("KILL");

        job.endsPromptly().hasStatus(137);
    }
}
