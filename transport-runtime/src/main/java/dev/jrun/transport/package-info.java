/** Messages between the Java ranks of a job. Start at {@link dev.jrun.transport.Communicator}. */
@NullMarked
package dev.jrun.transport;

import org.jspecify.annotations.NullMarked;
