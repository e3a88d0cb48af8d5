package io.frazil.wal.topic;

import org.apache.kafka.common.Uuid;

/** One partition of one topic. */
public record PartitionId(Uuid topicId, int partition) {
  @Override
  public String toString() {
    return "partition " + partition + " of topic " + topicId;
  }
}
