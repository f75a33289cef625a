/** A user's terminal, joined to a rank for --pty or to gdb for jrun debug. */
@NullMarked
package dev.jrun.launcher.control.terminal;

import org.jspecify.annotations.NullMarked;
