/** The two ways that a jrun process runs: as the user's command, and as an agent. */
@NullMarked
package dev.jrun.launcher;

import org.jspecify.annotations.NullMarked;
