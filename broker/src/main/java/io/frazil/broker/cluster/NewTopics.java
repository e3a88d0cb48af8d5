package io.frazil.broker.cluster;

import static org.apache.kafka.common.acl.AclOperation.CREATE;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.internals.Topic;

/** The broker's rules for a topic that does not exist yet. */
public record NewTopics(boolean autoCreate, int defaultPartitions) {
  /** Throws unless the caller may create this topic, or any. */
  public static void checkRight(Caller caller, String name) {
    if (!caller.may(Right.onCluster(CREATE))) {
      caller.require(Right.onTopic(CREATE, name));
    }
  }

  /**
   * Throws {@link InvalidTopicException} for an illegal name, or one that Kafka keeps for itself.
   */
  public static void checkName(String name) {
    Topic.validate(name);
    if (Topic.isInternal(name) || name.equals(Topic.CLUSTER_METADATA_TOPIC_NAME)) {
      throw new InvalidTopicException("The name '%s' is reserved for brokers.".formatted(name));
    }
  }
}
