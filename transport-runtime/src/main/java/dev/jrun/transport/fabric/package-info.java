/** Finds out what a host has to carry messages. It only reads, and loads no native library. */
@NullMarked
package dev.jrun.transport.fabric;

import org.jspecify.annotations.NullMarked;
