/** Puts staged files into their table exactly once. Start at {@link TableCommitter}. */
package io.frazil.lakehouse.commit;
