/** Starts an agent on another host through ssh, and links to it. */
@NullMarked
package dev.jrun.launcher.login;

import org.jspecify.annotations.NullMarked;
