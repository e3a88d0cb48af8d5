package io.frazil.broker.group;

import io.frazil.wal.topic.Topic;
import io.frazil.wal.topic.Topics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.metadata.RemoveTopicRecord;
import org.apache.kafka.common.metadata.TopicRecord;
import org.apache.kafka.coordinator.group.GroupCoordinator;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.image.TopicImage;

/** Tells Kafka's coordinator of the topics, in the form in which Kafka's controller would. */
final class TopicImages {
  private static final List<Integer> ONE_REPLICA = List.of(0);

  private final Topics topics;
  private final GroupCoordinator coordinator;
  private volatile MetadataImage image = MetadataImage.EMPTY;

  TopicImages(Topics topics, GroupCoordinator coordinator) {
    this.topics = topics;
    this.coordinator = coordinator;
  }

  boolean isCurrent() {
    return image.offset() == topics.version();
  }

  /** Waits until the offsets of deleted topics are gone. Call from one thread. */
  void publish() {
    if (isCurrent()) {
      return;
    }
    // Resolved patterns are stored with the image's offset, so it must mean the same to all
    // brokers.
    long version = topics.version();
    List<Topic> live = topics.live();
    MetadataDelta delta = new MetadataDelta.Builder().setImage(image).build();
    Set<Uuid> deleted = new HashSet<>(image.topics().topicsById().keySet());
    live.forEach(topic -> deleted.remove(topic.id()));
    deleted.forEach(id -> delta.replay(new RemoveTopicRecord().setTopicId(id)));
    live.forEach(topic -> addWhatIsNew(topic, delta));
    MetadataImage next = delta.apply(new MetadataProvenance(version, 0, 0, true));
    coordinator.onMetadataUpdate(delta, next);
    image = next;
  }

  private void addWhatIsNew(Topic topic, MetadataDelta delta) {
    TopicImage known = image.topics().getTopic(topic.id());
    if (known == null) {
      delta.replay(new TopicRecord().setName(topic.name()).setTopicId(topic.id()));
    }
    for (int i = known == null ? 0 : known.partitions().size(); i < topic.partitions(); i++) {
      delta.replay(
          new PartitionRecord()
              .setTopicId(topic.id())
              .setPartitionId(i)
              .setReplicas(ONE_REPLICA)
              .setIsr(ONE_REPLICA)
              .setLeader(0));
    }
  }
}
