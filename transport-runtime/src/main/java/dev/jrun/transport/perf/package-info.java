/** jrun-perf, which measures latency and bandwidth between two ranks. */
@NullMarked
package dev.jrun.transport.perf;

import org.jspecify.annotations.NullMarked;
