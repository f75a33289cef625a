package dev.jrun.scheduler.ssh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.scheduler.Host;
import java.util.List;
import org.junit.jupiter.api.Test;

class SshFailureTest {
    private static final String CLOSED = "kex_exchange_identification: Connection closed by remote host";

    @Test
    void connectionClosedBeforeTheLoginIsWorthAnotherTry() {
        assertThat(SshFailure.explain("a", 255, List.of(CLOSED)).kind()).isEqualTo(SshFailure.Kind.BUSY);
    }

    @Test
    void jumpHostsRefusalIsTheCauseOfTheClosedConnection() {
        var failure = SshFailure.explain("a", 255, List.of("u@gate: Permission denied (publickey).", CLOSED));

        assertThat(failure.kind()).isEqualTo(SshFailure.Kind.NO_LOGIN);
        assertThat(failure.problem()).isEqualTo("cannot log in to a: the login was refused");
    }

    @Test
    void routeIsNamedOnlyWhereTheConfigurationChangesIt() {
        assertThat(SshRoute.describe(new Host("A"), "user u\nhostname a\nport 22\n"))
                .isEmpty();
        assertThat(SshRoute.describe(new Host("a"), "hostname b\nport 2222\nproxyjump gate\n"))
                .isEqualTo("b, port 2222, through gate");
    }
}
