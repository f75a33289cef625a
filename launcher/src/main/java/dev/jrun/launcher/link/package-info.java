/** Links between jrun's processes: their messages, frames and heartbeats. */
@NullMarked
package dev.jrun.launcher.link;

import org.jspecify.annotations.NullMarked;
