package io.frazil.wal.topic;

import java.util.OptionalLong;

/**
 * A partition's row in the database.
 *
 * @param end the next offset to be assigned
 * @param endBytes the size of all batches ever appended
 * @param hold nothing from here on may be removed; empty once released
 * @param sealed the topic is deleted, so {@code end} is final, but for the markers of open
 *     transactions
 * @param lastStable where the oldest open transaction starts, or else {@code end}
 * @param abortsEnd the offset after the last marker that aborted records, or 0
 */
public record PartitionState(
    long key,
    PartitionId id,
    long logStart,
    long end,
    long endBytes,
    OptionalLong hold,
    boolean sealed,
    long lastStable,
    long abortsEnd) {}
