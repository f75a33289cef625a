/** The verbs transport: reliable connections over InfiniBand or RoCE, on the host's libibverbs. */
@NullMarked
package dev.jrun.transport.libibverbs;

import org.jspecify.annotations.NullMarked;
