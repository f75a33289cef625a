/** Decides which host each rank runs on. */
@NullMarked
package dev.jrun.launcher.placement;

import org.jspecify.annotations.NullMarked;
