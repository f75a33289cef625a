/** mpd's commands, from mpdboot to mpdcleanup, on top of the ring. */
@NullMarked
package dev.jrun.launcher.mpd;

import org.jspecify.annotations.NullMarked;
