/** Links over TCP, between processes that share a secret. */
@NullMarked
package dev.jrun.launcher.tcp;

import org.jspecify.annotations.NullMarked;
