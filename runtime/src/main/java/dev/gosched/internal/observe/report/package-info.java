/** What the observers have found, as text and as JSON. */
@NullMarked
package dev.gosched.internal.observe.report;

import org.jspecify.annotations.NullMarked;
