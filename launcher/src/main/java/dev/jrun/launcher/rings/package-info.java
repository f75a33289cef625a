/** jrun ring: the commands that start, show, change and stop a ring. */
@NullMarked
package dev.jrun.launcher.rings;

import org.jspecify.annotations.NullMarked;
