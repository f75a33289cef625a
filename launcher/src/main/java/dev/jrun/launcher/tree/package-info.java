/** The tree of agents: starting it, and carrying messages, fences and output through it. It does no I/O. */
@NullMarked
package dev.jrun.launcher.tree;

import org.jspecify.annotations.NullMarked;
