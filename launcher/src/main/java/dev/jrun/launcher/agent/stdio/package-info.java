/** Keeps the lines of an MPI rank that writes to a pipe from being lost in the buffer of C's stdio. */
@NullMarked
package dev.jrun.launcher.agent.stdio;

import org.jspecify.annotations.NullMarked;
