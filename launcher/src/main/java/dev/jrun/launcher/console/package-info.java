/** jrun's own standard streams, and the files of --output-dir. */
@NullMarked
package dev.jrun.launcher.console;

import org.jspecify.annotations.NullMarked;
