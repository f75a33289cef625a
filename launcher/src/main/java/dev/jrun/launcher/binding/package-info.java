/** Decides which of its host's CPUs and GPUs each rank gets. */
@NullMarked
package dev.jrun.launcher.binding;

import org.jspecify.annotations.NullMarked;
