/** JSON, for jrun's records and reports. A plain launch never loads it. */
@NullMarked
package dev.jrun.launcher.json;

import org.jspecify.annotations.NullMarked;
