/** The C library's system calls, behind typed methods. Nothing here needs more than glibc 2.17 and Linux 3.10. */
@NullMarked
package dev.jrun.posix.libc;

import org.jspecify.annotations.NullMarked;
