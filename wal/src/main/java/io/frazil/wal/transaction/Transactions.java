package io.frazil.wal.transaction;

import io.frazil.wal.db.Database;
import io.frazil.wal.identity.ClusterIdentity;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.sequence.ProducerIds;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.StorageFailures;
import io.frazil.wal.topic.Topics;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.errors.ConcurrentTransactionsException;
import org.apache.kafka.common.errors.InvalidTxnTimeoutException;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Begins and ends transactions. Every method blocks, and is safe to repeat after a failure.
 * Failures are Kafka's {@link ApiException}s, retriable ones if the database is at fault.
 * Thread-safe.
 */
public final class Transactions {
  /** How often to call {@link #abortOverdue}. */
  public static final Duration TIMEOUT_INTERVAL = Duration.ofSeconds(1);

  /** How often to call {@link #forgetIdle}. */
  public static final Duration EXPIRY_INTERVAL = Duration.ofMinutes(10);

  private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);
  private static final int IDS_FORGOTTEN_AT_ONCE = 500;

  /** What transactions need of the cluster. */
  public record Cluster(
      Database database,
      Topics topics,
      Membership membership,
      ClusterIdentity identity,
      ProducerIds producerIds) {}

  private final TransactionConfig config;
  private final Cluster cluster;
  private final PartitionMarkers markers;
  private final Clock clock;
  private final TransactionTable table;
  private final GroupShards shards;
  private final Counter timeouts;

  public Transactions(
      TransactionConfig config,
      Cluster cluster,
      PartitionMarkers markers,
      Clock clock,
      MeterRegistry meters) {
    this.config = config;
    this.cluster = cluster;
    this.markers = markers;
    this.clock = clock;
    table = new TransactionTable(cluster.database());
    shards = new GroupShards(table, clock);
    timeouts =
        Counter.builder("frazil.wal.transactions.timed.out")
            .description("Transactions that this broker aborted because their timeout had passed")
            .register(meters);
  }

  public TransactionConfig config() {
    return config;
  }

  public GroupShards shards() {
    return shards;
  }

  /**
   * Gives the id to a new producer, and fences and aborts the old one.
   *
   * @param caller {@link ProducerEpoch#NONE}, unless a producer asks to replace itself
   */
  public ProducerEpoch init(String id, int timeoutMs, ProducerEpoch caller) {
    if (timeoutMs <= 0 || timeoutMs > config.maxTimeout().toMillis()) {
      throw new InvalidTxnTimeoutException(
          "transaction.timeout.ms is %d, and must be from 1 to the broker's %s, %d."
              .formatted(timeoutMs, TransactionConfig.MAX_TIMEOUT, config.maxTimeout().toMillis()));
    }
    // Taken first, because reserving ids is a database transaction of its own.
    long spare = cluster.producerIds().next();
    return write(
        "register the transactional id",
        transaction -> {
          long now = clock.millis();
          Transaction first =
              Transaction.fresh(id, new ProducerEpoch(spare, (short) 0), caller, timeoutMs, now);
          if (table.insert(transaction, first)) {
            return first.producer();
          }
          Transaction found =
              table
                  .lock(transaction, id)
                  .orElseThrow(
                      () -> new ConcurrentTransactionsException("The id has just expired."));
          return apply(transaction, found.init(caller, timeoutMs, spare, now));
        });
  }

  /** Adds partitions to the producer's transaction, which it opens if need be. */
  public void enlist(String id, ProducerEpoch caller, Collection<PartitionId> partitions) {
    List<Long> keys = partitions.stream().map(cluster.topics()::keyOf).toList();
    write(
        "add partitions to the transaction",
        transaction -> {
          table.lockAndOpen(transaction, id, caller, clock.millis());
          Enlistments.add(transaction, caller.producerId(), keys);
          return true;
        });
  }

  /** Adds a group shard to the producer's transaction, which it opens if need be. */
  public void enlistShard(String id, ProducerEpoch caller, int shard) {
    write(
        "add a group to the transaction",
        transaction -> {
          shards.enlist(transaction, id, caller, shard);
          return true;
        });
  }

  /**
   * Commits or aborts, in all partitions and group shards at once.
   *
   * @param newEpoch whether the producer goes on in a new epoch, as in protocol version 2
   * @return who the producer is from now on
   */
  public ProducerEpoch end(String id, ProducerEpoch caller, boolean commit, boolean newEpoch) {
    long spare = spareFor(caller);
    return write(
        "end the transaction",
        transaction -> {
          Transaction found =
              table
                  .lock(transaction, id)
                  .orElseThrow(() -> Transaction.unknown(caller.producerId()));
          long now = clock.millis();
          return apply(
              transaction,
              newEpoch
                  ? found.endEpoch(caller, commit, spare, now)
                  : found.end(caller, commit, now));
        });
  }

  /** Aborts the transactions whose timeouts have passed, and fences their producers. */
  public void abortOverdue() {
    for (Transaction seen :
        cluster.database().read(handle -> table.overdue(handle, clock.millis()))) {
      long spare = spareFor(seen.producer());
      boolean aborted =
          write(
              "abort a transaction",
              transaction -> {
                long now = clock.millis();
                return table
                    .lock(transaction, seen.id())
                    .filter(
                        found -> found.isOverdue(now) && found.producer().equals(seen.producer()))
                    .map(
                        found ->
                            apply(transaction, found.endEpoch(found.producer(), false, spare, now)))
                    .isPresent();
              });
      if (aborted) {
        timeouts.increment();
        LOG.info(
            "Aborted the transaction of producer {}, which was open for longer than its transaction.timeout.ms, {}.",
            seen.producer().producerId(),
            seen.timeoutMs());
      }
    }
  }

  /** Forgets the ids that have had no transaction for long. */
  public void forgetIdle() {
    long cutoff = clock.millis() - config.idExpiration().toMillis();
    int removed;
    do {
      removed =
          cluster
              .database()
              .write(transaction -> table.removeIdle(transaction, cutoff, IDS_FORGOTTEN_AT_ONCE));
    } while (removed == IDS_FORGOTTEN_AT_ONCE);
  }

  private long spareFor(ProducerEpoch producer) {
    return producer.isExhausted() ? cluster.producerIds().next() : RecordBatch.NO_PRODUCER_ID;
  }

  private ProducerEpoch apply(Handle transaction, Transaction.Step step) {
    table.update(transaction, step.after());
    step.marker()
        .ifPresent(
            marker -> {
              shards.leave(transaction, marker);
              markers.write(transaction, marker, brokerId(), step.after().updatedAt());
            });
    return step.after().producer();
  }

  private <T> T write(String action, Function<Handle, T> work) {
    return StorageFailures.asKafkaErrors(
        action,
        () ->
            cluster
                .database()
                .write(
                    transaction -> {
                      T result = work.apply(transaction);
                      cluster.identity().countCommit(transaction, brokerId());
                      return result;
                    }));
  }

  private int brokerId() {
    return cluster.membership().self().brokerId();
  }
}
