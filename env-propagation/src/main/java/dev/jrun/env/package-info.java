/** Decides each rank's environment, and where each value comes from. */
@NullMarked
package dev.jrun.env;

import org.jspecify.annotations.NullMarked;
