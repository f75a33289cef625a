/** Turns a command line into a job, or into text to print. */
@NullMarked
package dev.jrun.launcher.cli;

import org.jspecify.annotations.NullMarked;
