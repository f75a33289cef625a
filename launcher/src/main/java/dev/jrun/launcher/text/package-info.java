/** Words and last lines, for reports. */
@NullMarked
package dev.jrun.launcher.text;

import org.jspecify.annotations.NullMarked;
