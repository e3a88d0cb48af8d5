package io.frazil.wal.format;

import io.frazil.wal.topic.PartitionId;

/**
 * Whole batches of one partition, one after another in an object.
 *
 * @param baseOffset {@link #NO_OFFSET} in a WAL object
 * @param endOffset exclusive; {@link #NO_OFFSET} in a WAL object
 */
public record Block(
    PartitionId partition,
    long position,
    int size,
    long baseOffset,
    long endOffset,
    long maxTimestamp) {
  public static final long NO_OFFSET = -1;

  public long endPosition() {
    return position + size;
  }
}
