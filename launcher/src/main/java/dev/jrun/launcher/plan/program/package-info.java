/** What a program's files tell before it starts. */
@NullMarked
package dev.jrun.launcher.plan.program;

import org.jspecify.annotations.NullMarked;
