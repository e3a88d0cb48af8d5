package io.frazil.wal.read;

import io.frazil.wal.topic.PartitionState;
import org.apache.kafka.common.IsolationLevel;

/**
 * The bounds of a partition.
 *
 * @param logStart the first offset that can be read
 * @param end the next offset to be assigned
 * @param lastStable every transaction with a record before it has ended
 * @param abortsEnd no record from here up to {@code lastStable} was aborted
 */
public record Offsets(long logStart, long end, long lastStable, long abortsEnd) {
  static final Offsets EMPTY = new Offsets(0, 0);

  /** Of a partition that has seen no transaction. */
  public Offsets(long logStart, long end) {
    this(logStart, end, end, 0);
  }

  public static Offsets of(PartitionState partition) {
    return new Offsets(
        partition.logStart(), partition.end(), partition.lastStable(), partition.abortsEnd());
  }

  /** After an append, whose records are stable up to {@code stableEnd}. */
  public Offsets grownTo(long newEnd, long stableEnd) {
    return new Offsets(logStart, newEnd, lastStable < end ? lastStable : stableEnd, abortsEnd);
  }

  /** Where a reader must stop. */
  public long endFor(IsolationLevel isolation) {
    return isolation == IsolationLevel.READ_COMMITTED ? lastStable : end;
  }

  /** All bounds only rise, so the later of two views is the greater. */
  Offsets latest(Offsets other) {
    return new Offsets(
        Math.max(logStart, other.logStart),
        Math.max(end, other.end),
        Math.max(lastStable, other.lastStable),
        Math.max(abortsEnd, other.abortsEnd));
  }
}
