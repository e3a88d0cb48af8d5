package io.frazil.lakehouse.deadletter;

import static io.frazil.lakehouse.schema.SystemColumns.OFFSET;
import static io.frazil.lakehouse.schema.SystemColumns.PARTITION;
import static io.frazil.lakehouse.schema.SystemColumns.TIMESTAMP;

import io.frazil.lakehouse.convert.RecordRange;
import io.frazil.lakehouse.progress.PartitionOffsets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/** The records that a dead-letter table already holds. */
final class DeliveredLetters {
  private static final long NO_TIMESTAMP = -1;

  /** A re-created topic uses its offsets again, so they alone do not name a record. */
  private record Key(int partition, long offset, long timestamp) {}

  private final Set<Key> keys = new HashSet<>();

  private DeliveredLetters() {}

  /** Reads nothing unless {@code to} is past {@code from}. */
  static DeliveredLetters between(Table table, PartitionOffsets from, PartitionOffsets to) {
    var delivered = new DeliveredLetters();
    if (from.reaches(to)) {
      return delivered;
    }
    long first = IntStream.range(0, to.partitions()).mapToLong(from::get).min().orElseThrow();
    long end = IntStream.range(0, to.partitions()).mapToLong(to::get).max().orElseThrow();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table)
            .select(PARTITION, OFFSET, TIMESTAMP)
            .where(Expressions.greaterThanOrEqual(OFFSET, first))
            .where(Expressions.lessThan(OFFSET, end))
            .build()) {
      for (Record row : rows) {
        int partition = (int) row.getField(PARTITION);
        long offset = (long) row.getField(OFFSET);
        if (offset >= from.get(partition) && offset < to.get(partition)) {
          long timestamp =
              row.getField(TIMESTAMP) instanceof OffsetDateTime time
                  ? time.toInstant().toEpochMilli()
                  : NO_TIMESTAMP;
          delivered.keys.add(new Key(partition, offset, timestamp));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return delivered;
  }

  RecordRange leaveOutOf(RecordRange records) {
    if (keys.isEmpty()) {
      return records;
    }
    return visitor ->
        records.forEach(
            (partition, record) -> {
              // The table has no timestamp for a record whose own is out of range, either.
              if (!keys.contains(new Key(partition, record.offset(), record.timestamp()))
                  && !keys.contains(new Key(partition, record.offset(), NO_TIMESTAMP))) {
                visitor.visit(partition, record);
              }
            });
  }
}
