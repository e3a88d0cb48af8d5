/**
 * Says which object holds which offsets. Start at {@link io.frazil.wal.index.LogIndex}. An object
 * is part of the log only through its index rows.
 */
package io.frazil.wal.index;
