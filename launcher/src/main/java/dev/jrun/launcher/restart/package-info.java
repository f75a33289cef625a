/** Starts a failed job again. */
@NullMarked
package dev.jrun.launcher.restart;

import org.jspecify.annotations.NullMarked;
