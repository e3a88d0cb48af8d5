/**
 * Reads the log: fresh batches from memory, and the rest from the store by ranged reads. Start at
 * {@link io.frazil.wal.read.LogReader}. The two have separate caches, so catching up never evicts
 * the tail.
 */
package io.frazil.wal.read;
