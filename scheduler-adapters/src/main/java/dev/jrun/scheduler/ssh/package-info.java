/** How the system's ssh starts an agent, and what its failures mean. */
@NullMarked
package dev.jrun.scheduler.ssh;

import org.jspecify.annotations.NullMarked;
