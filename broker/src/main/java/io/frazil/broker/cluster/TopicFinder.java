package io.frazil.broker.cluster;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.topic.Topics;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds live topics, from memory. What another broker made a moment ago is not there yet, so a
 * handler that misses waits for {@link #refreshed()} and looks again before it says "unknown".
 */
public final class TopicFinder {
  private static final Logger LOG = LoggerFactory.getLogger(TopicFinder.class);

  private final Topics topics;
  private final Executor workers;
  private CompletableFuture<Void> lastRefresh = CompletableFuture.completedFuture(null);
  private @Nullable CompletableFuture<Void> nextRefresh;

  public TopicFinder(Topics topics, Executor workers) {
    this.topics = topics;
    this.workers = workers;
  }

  public Optional<Topic> find(TopicRef ref) {
    return ref instanceof TopicRef.Id byId
        ? topics.byId(byId.id()).filter(topic -> !topic.deleted())
        : topics.byName(((TopicRef.Name) ref).name());
  }

  /**
   * Throws Kafka's error unless the caller may do that to the topic, and it exists. A name is
   * refused first, so that the error does not tell whether it exists.
   */
  public Topic require(TopicRef ref, Caller caller, AclOperation operation) {
    Optional<Topic> topic = find(ref);
    String name =
        ref instanceof TopicRef.Name byName
            ? byName.name()
            : topic.orElseThrow(ref::unknown).name();
    caller.require(Right.onTopic(operation, name));
    return topic.orElseThrow(ref::unknown);
  }

  public boolean hasPartition(TopicRef ref, int index) {
    return find(ref).filter(topic -> index >= 0 && index < topic.partitions()).isPresent();
  }

  /** Throws Kafka's error if the topic has no such partition. */
  public static PartitionId partition(Topic topic, int index) {
    if (index < 0 || index >= topic.partitions()) {
      throw new UnknownTopicOrPartitionException(
          "Topic '%s' has partitions 0 to %d, not %d."
              .formatted(topic.name(), topic.partitions() - 1, index));
    }
    return topic.partition(index);
  }

  /**
   * Completes, on a worker, once memory shows every change made before this call. Callers share
   * refreshes, one at a time. It never fails: if the database is down, memory is the best we have.
   */
  public synchronized CompletableFuture<Void> refreshed() {
    if (nextRefresh == null) {
      lastRefresh = lastRefresh.thenRunAsync(this::refresh, workers);
      nextRefresh = lastRefresh;
    }
    return nextRefresh;
  }

  /** As {@link #refreshed}, but complete at once if memory has all of these topics. */
  public CompletableFuture<Void> refreshedUnlessKnown(Stream<? extends TopicRef> refs) {
    return refs.allMatch(ref -> find(ref).isPresent())
        ? CompletableFuture.completedFuture(null)
        : refreshed();
  }

  private void refresh() {
    synchronized (this) {
      nextRefresh = null;
    }
    try {
      topics.refresh();
    } catch (RuntimeException e) {
      LOG.debug("Cannot refresh the topics", e);
    }
  }
}
