/**
 * Rewrites small objects into large segments sorted by partition, and segments without their dead
 * bytes. Start at {@link io.frazil.wal.merge.Merger}; {@code MergePolicy} says what is merged when.
 *
 * <p>A segment is stored before any index row points at it, and rows are swapped under their
 * partition's lock, so a crash at any step leaves every offset readable exactly once.
 */
package io.frazil.wal.merge;
