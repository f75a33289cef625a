/** One host's part of a job: starting its ranks, carrying their streams, and ending them. */
@NullMarked
package dev.jrun.launcher.agent;

import org.jspecify.annotations.NullMarked;
