/** Text as jrun holds it: strings of bytes, and their safe form for reports. */
@NullMarked
package dev.jrun.launcher.text;

import org.jspecify.annotations.NullMarked;
