/** A ring's ledger of slots: the member that keeps it, and each job's way to that member. */
@NullMarked
package dev.jrun.launcher.ring.ledger;

import org.jspecify.annotations.NullMarked;
