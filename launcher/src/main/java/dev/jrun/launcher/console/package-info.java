/** jrun's own standard streams, and the files that get the ranks' output. */
@NullMarked
package dev.jrun.launcher.console;

import org.jspecify.annotations.NullMarked;
