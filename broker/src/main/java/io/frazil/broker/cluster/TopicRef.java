package io.frazil.broker.cluster;

import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** How a request points at a topic: by name, or in newer versions by id. */
public sealed interface TopicRef {
  /** Kafka's error for a topic that does not exist. */
  ApiException unknown();

  record Name(String name) implements TopicRef {
    @Override
    public ApiException unknown() {
      return new UnknownTopicOrPartitionException("There is no topic '%s'.".formatted(name));
    }
  }

  record Id(Uuid id) implements TopicRef {
    @Override
    public ApiException unknown() {
      return new UnknownTopicIdException("There is no topic with id %s.".formatted(id));
    }
  }
}
