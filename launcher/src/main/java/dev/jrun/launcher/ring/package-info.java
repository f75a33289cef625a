/** A ring's member: who belongs to the ring, the links that notice a loss, and the questions that members answer. */
@NullMarked
package dev.jrun.launcher.ring;

import org.jspecify.annotations.NullMarked;
