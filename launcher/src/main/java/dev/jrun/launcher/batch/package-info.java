/** Agents that a scheduler starts: how they get the job's secret, check in, and tell its signals from jrun's. */
@NullMarked
package dev.jrun.launcher.batch;

import org.jspecify.annotations.NullMarked;
