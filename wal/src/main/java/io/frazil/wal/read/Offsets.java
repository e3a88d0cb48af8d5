package io.frazil.wal.read;

import io.frazil.wal.topic.PartitionState;

/**
 * The bounds of a partition.
 *
 * @param logStart the first offset that can be read
 * @param end the next offset to be assigned
 */
public record Offsets(long logStart, long end) {
  static final Offsets EMPTY = new Offsets(0, 0);

  static Offsets of(PartitionState partition) {
    return new Offsets(partition.logStart(), partition.end());
  }

  /** Both bounds only rise, so the later of two views is the greater. */
  Offsets latest(Offsets other) {
    return new Offsets(Math.max(logStart, other.logStart), Math.max(end, other.end));
  }
}
