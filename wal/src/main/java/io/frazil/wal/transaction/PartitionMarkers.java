package io.frazil.wal.transaction;

import io.frazil.wal.index.Abort;
import io.frazil.wal.index.AbortIndex;
import io.frazil.wal.index.IndexRow;
import io.frazil.wal.index.LogIndex;
import io.frazil.wal.index.Marker;
import io.frazil.wal.read.KnownOffsets;
import io.frazil.wal.read.Offsets;
import io.frazil.wal.read.TailCache;
import io.frazil.wal.topic.OffsetChanges;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.PartitionState;
import io.frazil.wal.topic.Partitions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * Puts a transaction's marker into each of its partitions, and shows it to this broker's readers.
 */
public record PartitionMarkers(Partitions partitions, TailCache tail, KnownOffsets offsets) {
  /** Joins the caller's transaction, which has locked the transactional id. */
  void write(Handle transaction, Marker marker, int brokerId, long now) {
    Map<Long, OptionalLong> firstOffsets = new HashMap<>();
    Enlistments.of(transaction, marker.producerId())
        .forEach((key, first) -> firstOffsets.put(key.partitionKey(), first));
    Function<Long, OptionalLong> firstIn = key -> Objects.requireNonNull(firstOffsets.get(key));
    // A deleted topic still needs the marker if it has records, which its table is waiting for.
    List<IndexRow> rows =
        partitions.lock(transaction, firstOffsets.keySet()).stream()
            .filter(partition -> !partition.sealed() || firstIn.apply(partition.key()).isPresent())
            .map(partition -> IndexRow.of(marker, partition, now))
            .toList();
    Enlistments.remove(transaction, marker.producerId());
    if (rows.isEmpty()) {
      return;
    }
    LogIndex.addMarkers(transaction, rows);
    OffsetChanges.Change change = OffsetChanges.next(transaction, brokerId);
    advance(
        transaction,
        rows,
        row -> !marker.committed() && firstIn.apply(row.partitionKey()).isPresent(),
        change);
    List<PartitionState> after =
        partitions.findAll(transaction, rows.stream().map(IndexRow::partitionKey).toList());
    if (!marker.committed()) {
      for (PartitionState partition : after) {
        firstIn
            .apply(partition.key())
            .ifPresent(
                first ->
                    AbortIndex.add(
                        transaction,
                        partition.key(),
                        new Abort(marker.producerId(), first, partition.end() - 1),
                        partition.lastStable()));
      }
    }
    transaction.afterCommit(() -> publish(marker, after, change, now));
  }

  private static void advance(
      Handle transaction,
      List<IndexRow> rows,
      Predicate<IndexRow> abortsRecords,
      OffsetChanges.Change change) {
    try (PreparedBatch batch =
        transaction.prepareBatch(
            """
            UPDATE log_partitions SET end_offset = :end, end_bytes = :bytes,
              aborts_end = CASE WHEN :aborts THEN :end ELSE aborts_end END,
              first_open = (SELECT MIN(first_offset) FROM transaction_partitions t
                WHERE t.partition_key = :key),
              changed_by = :writer, changed_in = :version
            WHERE partition_key = :key
            """)) {
      for (IndexRow row : rows) {
        batch
            .bind("end", row.endOffset())
            .bind("bytes", row.bytesBefore() + row.sizeBytes())
            .bind("aborts", abortsRecords.test(row))
            .bind("writer", change.writer())
            .bind("version", change.version())
            .bind("key", row.partitionKey())
            .add();
      }
      batch.execute();
    }
  }

  private void publish(
      Marker marker, List<PartitionState> after, OffsetChanges.Change change, long now) {
    List<TailCache.Run> runs = new ArrayList<>();
    Map<PartitionId, Offsets> moved = new HashMap<>();
    long bytes = 0;
    for (PartitionState partition : after) {
      ByteBuffer batch = marker.batch(partition.end() - 1, now);
      bytes += batch.remaining();
      runs.add(
          new TailCache.Run(partition.id(), partition.end() - 1, partition.end(), List.of(batch)));
      moved.put(partition.id(), Offsets.of(partition));
    }
    tail.add(runs, bytes);
    offsets.committed(change, moved);
  }
}
