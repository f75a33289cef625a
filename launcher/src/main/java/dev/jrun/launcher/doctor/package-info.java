/** jrun doctor and --preflight: what is wrong with a set of hosts. */
@NullMarked
package dev.jrun.launcher.doctor;

import org.jspecify.annotations.NullMarked;
