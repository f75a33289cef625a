/** jrun sweep: a list of tasks, their order, their journal, and the report. */
@NullMarked
package dev.jrun.launcher.ring.sweep;

import org.jspecify.annotations.NullMarked;
