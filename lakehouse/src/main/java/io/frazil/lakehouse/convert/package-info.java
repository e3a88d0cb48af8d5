/**
 * Turns a range of the log into data files and dead letters. Start at {@link RangeConverter}.
 * Nothing here commits data.
 */
package io.frazil.lakehouse.convert;
