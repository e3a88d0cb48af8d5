/**
 * Packs batches from many partitions into WAL objects. Start at {@link
 * io.frazil.wal.append.WalWriter}. An append completes only once its object and its offsets are
 * durable.
 */
package io.frazil.wal.append;
