/** The commands ps, stacks and kill. */
@NullMarked
package dev.jrun.launcher.jobs;

import org.jspecify.annotations.NullMarked;
