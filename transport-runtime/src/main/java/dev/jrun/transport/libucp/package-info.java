/** The ucx transport: tag matching by the host's libucp. */
@NullMarked
package dev.jrun.transport.libucp;

import org.jspecify.annotations.NullMarked;
