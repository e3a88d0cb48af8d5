package io.frazil.wal.topic;

import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A topic as it was when it was read.
 *
 * @param settings only those set on the topic itself
 */
public record Topic(
    Uuid id, String name, int partitions, Map<String, String> settings, boolean deleted) {
  /** Any broker serves any partition, so leadership never changes hands. */
  public static final int LEADER_EPOCH = 0;

  public Topic {
    settings = Map.copyOf(settings);
  }

  public PartitionId partition(int index) {
    return new PartitionId(id, index);
  }
}
