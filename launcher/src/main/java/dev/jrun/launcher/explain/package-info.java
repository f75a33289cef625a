/** The catalogue of known errors, and the paragraph that it adds to a failed job's report. */
@NullMarked
package dev.jrun.launcher.explain;

import org.jspecify.annotations.NullMarked;
