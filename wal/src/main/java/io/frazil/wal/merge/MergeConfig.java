package io.frazil.wal.merge;

import java.time.Duration;

/**
 * When and in what sizes the log is merged.
 *
 * @param delay the age of the oldest WAL object at which a merge begins
 * @param bufferBytes how much of its inputs a merge holds in memory
 */
public record MergeConfig(Duration delay, int bufferBytes) {
  /** What a full group of full first-tier segments comes to. */
  long maxSegmentBytes() {
    return (long) MergePolicy.FAN_IN * bufferBytes;
  }
}
