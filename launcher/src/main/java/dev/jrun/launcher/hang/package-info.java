/** Shows where the ranks of a job that hangs are. */
@NullMarked
package dev.jrun.launcher.hang;

import org.jspecify.annotations.NullMarked;
