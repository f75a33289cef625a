/** Follows ranks through their wrappers until they join the job: into a container, or out of jrun's variables. */
@NullMarked
package dev.jrun.launcher.agent.watch;

import org.jspecify.annotations.NullMarked;
