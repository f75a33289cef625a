/** Tests of the installed product, as a user has it. */
@NullMarked
package dev.jrun.it;

import org.jspecify.annotations.NullMarked;
