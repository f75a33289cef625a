/** Seeded random jobs with random faults. */
@NullMarked
package dev.jrun.it.soak;

import org.jspecify.annotations.NullMarked;
