/** What a job is: the values that the command line produces and the agents receive. */
@NullMarked
package dev.jrun.launcher.job;

import org.jspecify.annotations.NullMarked;
