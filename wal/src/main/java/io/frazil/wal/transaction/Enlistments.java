package io.frazil.wal.transaction;

import io.frazil.wal.db.PaddedRows;
import io.frazil.wal.sequence.ProducerKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;

/** The SQL of the partitions that open transactions have enlisted. */
final class Enlistments {
  private static final String SELECT =
      "SELECT partition_key, producer_id, first_offset FROM transaction_partitions ";

  private Enlistments() {}

  /** Each partition of the producers' transactions, with its first offset once it has a batch. */
  static Map<ProducerKey, OptionalLong> of(Handle handle, List<long[]> producerIds) {
    return read(PaddedRows.select(handle, SELECT + "WHERE producer_id IN (%s)", producerIds));
  }

  static Map<ProducerKey, OptionalLong> of(Handle handle, long producerId) {
    return of(handle, List.of(new long[] {producerId}));
  }

  /** As {@link #of}, for the transactions that have enlisted one partition. */
  static Map<ProducerKey, OptionalLong> in(Handle handle, long partitionKey) {
    return read(handle.select(SELECT + "WHERE partition_key = ?", partitionKey));
  }

  static void add(Handle transaction, long producerId, Collection<Long> partitionKeys) {
    try (PreparedBatch batch =
        transaction.prepareBatch(
            """
            INSERT INTO transaction_partitions (producer_id, partition_key) VALUES (?, ?)
            ON CONFLICT DO NOTHING
            """)) {
      partitionKeys.forEach(key -> batch.add(producerId, key));
      batch.execute();
    }
  }

  /** Records where transactions start in locked partitions, which holds back their readers. */
  static void start(Handle transaction, Map<ProducerKey, Long> firstOffsets) {
    try (PreparedBatch starts =
            transaction.prepareBatch(
                """
            INSERT INTO transaction_partitions (producer_id, partition_key, first_offset)
            VALUES (?, ?, ?) ON CONFLICT (producer_id, partition_key)
            DO UPDATE SET first_offset = excluded.first_offset
            """);
        PreparedBatch holds =
            transaction.prepareBatch(
                """
            UPDATE log_partitions SET first_open = ?
            WHERE partition_key = ? AND (first_open IS NULL OR first_open > ?)
            """)) {
      firstOffsets.forEach(
          (key, offset) -> {
            starts.add(key.producerId(), key.partitionKey(), offset);
            holds.add(offset, key.partitionKey(), offset);
          });
      starts.execute();
      holds.execute();
    }
  }

  static void remove(Handle transaction, long producerId) {
    transaction.execute("DELETE FROM transaction_partitions WHERE producer_id = ?", producerId);
  }

  private static Map<ProducerKey, OptionalLong> read(Query query) {
    return query.reduceResultSet(
        new HashMap<ProducerKey, OptionalLong>(),
        (found, row, context) -> {
          long offset = row.getLong(3);
          OptionalLong first = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(offset);
          found.put(new ProducerKey(row.getLong(1), row.getLong(2)), first);
          return found;
        });
  }
}
