/** The event loop: one thread that owns a process's descriptors, timers, children and signals. */
@NullMarked
package dev.jrun.launcher.loop;

import org.jspecify.annotations.NullMarked;
