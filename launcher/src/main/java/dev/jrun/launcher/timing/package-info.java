/** {@code --timing}: where a launch's time went. */
@NullMarked
package dev.jrun.launcher.timing;

import org.jspecify.annotations.NullMarked;
