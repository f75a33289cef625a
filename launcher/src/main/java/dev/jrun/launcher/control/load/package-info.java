/** What ranks use, and whom they wait for: sampling on the hosts, the verdicts, and --summary. */
@NullMarked
package dev.jrun.launcher.control.load;

import org.jspecify.annotations.NullMarked;
