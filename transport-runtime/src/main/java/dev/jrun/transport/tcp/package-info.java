/** Connections that only the ranks of one job can make, the transport on them, and the watch for lost ranks. */
@NullMarked
package dev.jrun.transport.tcp;

import org.jspecify.annotations.NullMarked;
