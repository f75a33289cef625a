/** This host's processes: what jrun was started with, how it finds programs, and who descends from it. */
@NullMarked
package dev.jrun.launcher.process;

import org.jspecify.annotations.NullMarked;
