/** What a transport implements, and the parts that transports share. Not for programs. */
@NullMarked
package dev.jrun.transport.backend;

import org.jspecify.annotations.NullMarked;
