/** Does what a job's command line asks for, cold or warm. */
@NullMarked
package dev.jrun.launcher.launch;

import org.jspecify.annotations.NullMarked;
