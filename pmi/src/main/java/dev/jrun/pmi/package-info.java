/** The start-up protocols, through which an MPI library learns its rank and finds its peers. */
@NullMarked
package dev.jrun.pmi;

import org.jspecify.annotations.NullMarked;
