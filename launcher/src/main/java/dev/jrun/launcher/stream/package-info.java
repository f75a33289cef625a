/** Merges the ranks' output line by line, with bounded memory and no I/O. */
@NullMarked
package dev.jrun.launcher.stream;

import org.jspecify.annotations.NullMarked;
