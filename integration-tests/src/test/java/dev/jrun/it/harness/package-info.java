/** Runs shell commands on this machine or on a throw-away cluster, and sees what they leave behind. */
@NullMarked
package dev.jrun.it.harness;

import org.jspecify.annotations.NullMarked;
