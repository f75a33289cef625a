/** The root of a job: it decides when the job starts, how it ends and what is reported. It does no I/O. */
@NullMarked
package dev.jrun.launcher.coordinator;

import org.jspecify.annotations.NullMarked;
