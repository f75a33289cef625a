/** Gives C's stdio its buffer back in a rank whose script has redirected stdout. */
@NullMarked
package dev.jrun.launcher.agent.stdio;

import org.jspecify.annotations.NullMarked;
