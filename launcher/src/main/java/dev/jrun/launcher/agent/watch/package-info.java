/** Follows ranks through their wrappers until they join the job: into a container, out of jrun's variables, or to another stdout. */
@NullMarked
package dev.jrun.launcher.agent.watch;

import org.jspecify.annotations.NullMarked;
