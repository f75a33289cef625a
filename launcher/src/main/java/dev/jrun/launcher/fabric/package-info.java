/** What {@code --fabric} means for the ranks' variables, and asks of each host. A plain launch loads none of it. */
@NullMarked
package dev.jrun.launcher.fabric;

import org.jspecify.annotations.NullMarked;
