/** charmrun's protocol, which Charm++'s netlrts and verbs builds speak, as an engine without I/O. */
@NullMarked
package dev.jrun.pmi.charm;

import org.jspecify.annotations.NullMarked;
