/** Finds a job's hosts and their slots. */
@NullMarked
package dev.jrun.scheduler;

import org.jspecify.annotations.NullMarked;
