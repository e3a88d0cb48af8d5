package io.frazil.broker.group.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.coordinator.common.runtime.PartitionWriter;

/** One load of a shard, from its claim to its end. It never resumes. Thread-safe. */
public final class Tenure {
  private final int shard;
  private final long epoch;
  private final Runnable resign;
  private final CompletableFuture<PartitionWriter.Listener> loaded = new CompletableFuture<>();
  private boolean ended;

  /** Keeps two threads from applying the same marker. */
  final Object markerLock = new Object();

  // The coordinator works on a shard with one thread at a time.
  long nextOffset;
  CompletableFuture<Void> lastWrite = completedFuture(null);

  Tenure(int shard, long epoch, long nextOffset, Runnable resign) {
    this.shard = shard;
    this.epoch = epoch;
    this.nextOffset = nextOffset;
    this.resign = resign;
  }

  /** The name by which Kafka's coordinator knows the shard. */
  TopicPartition partition() {
    return new TopicPartition(
        org.apache.kafka.common.internals.Topic.GROUP_METADATA_TOPIC_NAME, shard);
  }

  int shard() {
    return shard;
  }

  long epoch() {
    return epoch;
  }

  /** Returns once the coordinator serves the shard, and throws if the tenure ends before. */
  public void awaitLoad() {
    loaded.join();
  }

  void onLoaded(PartitionWriter.Listener listener) {
    loaded.complete(listener);
  }

  /** Lets the coordinator answer the requests that wait for the records below this offset. */
  void acknowledge(long endOffset) {
    if (!hasEnded()) {
      loaded.join().onHighWatermarkUpdated(partition(), endOffset);
    }
  }

  /** Makes the coordinator drop the shard, and fail whatever waits for a write. */
  public synchronized void end() {
    if (!ended) {
      ended = true;
      loaded.completeExceptionally(Errors.COORDINATOR_NOT_AVAILABLE.exception());
      resign.run();
    }
  }

  /** If so, the resignation is queued, and an election can be queued behind it. */
  public synchronized boolean hasEnded() {
    return ended;
  }
}
