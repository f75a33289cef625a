/** What the launcher and Java ranks both need of the system: bytes as strings, and system calls. */
@NullMarked
package dev.jrun.posix;

import org.jspecify.annotations.NullMarked;
