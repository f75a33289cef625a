/** Writes what a run used and how it ended, and compares two such records. */
@NullMarked
package dev.jrun.launcher.records;

import org.jspecify.annotations.NullMarked;
