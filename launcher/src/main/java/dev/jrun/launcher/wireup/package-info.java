/** Connects one host's ranks to the start-up protocols, and those to the other hosts. */
@NullMarked
package dev.jrun.launcher.wireup;

import org.jspecify.annotations.NullMarked;
