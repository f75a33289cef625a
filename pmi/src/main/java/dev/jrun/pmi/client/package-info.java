/** A rank's side of the start-up protocols. */
@NullMarked
package dev.jrun.pmi.client;

import org.jspecify.annotations.NullMarked;
