package io.frazil.wal.transaction;

import io.frazil.wal.db.Database;
import io.frazil.wal.sequence.ProducerKey;
import io.frazil.wal.sequence.ProducerTable;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.PartitionState;
import io.frazil.wal.topic.Partitions;
import io.frazil.wal.topic.StorageFailures;
import io.frazil.wal.topic.Topics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;

/** Describes transactions and producers, from the database. Every method blocks. Thread-safe. */
public final class TransactionReports {
  /** A producer in one partition, and where its open transaction starts there. */
  public record ActiveProducer(ProducerTable.Activity activity, OptionalLong transactionStart) {}

  private final Database database;
  private final Topics topics;
  private final TransactionTable table;
  private final Partitions partitions;

  public TransactionReports(Database database, Topics topics) {
    this.database = database;
    this.topics = topics;
    table = new TransactionTable(database);
    partitions = new Partitions(database);
  }

  public Optional<Transaction> find(String id) {
    return read(handle -> table.find(handle, id));
  }

  public List<Transaction> matching(Predicate<Transaction> wanted) {
    return read(handle -> table.matching(handle, wanted));
  }

  /**
   * The partitions of the open transaction. Throws Kafka's error unless the caller is the id's
   * current producer.
   */
  public List<PartitionId> enlistedBy(String id, ProducerEpoch caller) {
    Transaction found = find(id).orElseThrow(() -> Transaction.unknown(caller.producerId()));
    found.require(caller);
    return partitionsOf(found);
  }

  /** The partitions of a transaction, if it is open. */
  public List<PartitionId> partitionsOf(Transaction transaction) {
    return read(
        handle -> {
          List<Long> keys =
              Enlistments.of(handle, transaction.producer().producerId()).keySet().stream()
                  .map(ProducerKey::partitionKey)
                  .toList();
          return partitions.findAll(handle, keys).stream().map(PartitionState::id).toList();
        });
  }

  public List<ActiveProducer> producersOf(PartitionId partition) {
    long key = topics.keyOf(partition);
    return read(
        handle -> {
          Map<ProducerKey, OptionalLong> starts = Enlistments.in(handle, key);
          return ProducerTable.activityIn(handle, key).stream()
              .map(
                  activity ->
                      new ActiveProducer(
                          activity,
                          starts.getOrDefault(
                              new ProducerKey(key, activity.producerId()), OptionalLong.empty())))
              .toList();
        });
  }

  private <T> T read(Function<Handle, T> queries) {
    return StorageFailures.asKafkaErrors("read transactions", () -> database.read(queries::apply));
  }
}
