/** The jobs of a ring's member: those that its host's clients bring, and its share of other members'. */
@NullMarked
package dev.jrun.launcher.warm;

import org.jspecify.annotations.NullMarked;
