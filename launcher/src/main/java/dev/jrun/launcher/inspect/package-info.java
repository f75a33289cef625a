/** What an agent finds out about its host and its ranks when it is asked. All of it may block. */
@NullMarked
package dev.jrun.launcher.inspect;

import org.jspecify.annotations.NullMarked;
