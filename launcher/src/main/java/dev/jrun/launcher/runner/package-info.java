/** Runs jobs in the user's own jrun process, with its signals, limits and streams. */
@NullMarked
package dev.jrun.launcher.runner;

import org.jspecify.annotations.NullMarked;
