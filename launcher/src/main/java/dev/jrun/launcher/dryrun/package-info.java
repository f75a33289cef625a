/** Shows what a job would do, for people and for scripts. */
@NullMarked
package dev.jrun.launcher.dryrun;

import org.jspecify.annotations.NullMarked;
