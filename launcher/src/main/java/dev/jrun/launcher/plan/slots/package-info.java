/** The ledger of slots and GPUs that jobs side by side share, and the choice of hosts by it. Nothing here does I/O. */
@NullMarked
package dev.jrun.launcher.plan.slots;

import org.jspecify.annotations.NullMarked;
