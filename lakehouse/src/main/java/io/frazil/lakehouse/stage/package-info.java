/**
 * Converts planned ranges, on any broker, and stages their files. Start at {@link RangeWorkers}.
 */
package io.frazil.lakehouse.stage;
