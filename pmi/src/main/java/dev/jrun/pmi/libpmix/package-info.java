/** The PMIx server: the host's own libpmix, release 4 or later, bound through FFM. */
@NullMarked
package dev.jrun.pmi.libpmix;

import org.jspecify.annotations.NullMarked;
