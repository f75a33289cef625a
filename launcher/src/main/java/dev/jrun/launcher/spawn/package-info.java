/** Turns a rank's request to spawn into a world: its programs, hosts and placement. */
@NullMarked
package dev.jrun.launcher.spawn;

import org.jspecify.annotations.NullMarked;
