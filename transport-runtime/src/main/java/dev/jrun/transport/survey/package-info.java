/** The traffic between all pairs of hosts with which jrun doctor proves a fabric. It is no part of the API. */
@NullMarked
package dev.jrun.transport.survey;

import org.jspecify.annotations.NullMarked;
