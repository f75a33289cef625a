/** What a running job answers to its owner: the requests, and the socket that carries them. */
@NullMarked
package dev.jrun.launcher.control;

import org.jspecify.annotations.NullMarked;
