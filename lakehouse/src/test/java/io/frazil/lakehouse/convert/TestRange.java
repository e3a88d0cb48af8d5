package io.frazil.lakehouse.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.wal.batch.RecordCursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Real record batches as a range of one partition. It counts how often it is read. */
final class TestRange implements RecordRange {
  static final long NOW = 1_800_000_000_000L;

  private static final int RECORDS_PER_BATCH = 200;

  private final List<ByteBuffer> batches = new ArrayList<>();
  private final int partition;
  int passes;

  TestRange(int partition, long firstOffset, List<SimpleRecord> records) {
    this.partition = partition;
    for (int from = 0; from < records.size(); from += RECORDS_PER_BATCH) {
      List<SimpleRecord> batch =
          records.subList(from, Math.min(records.size(), from + RECORDS_PER_BATCH));
      batches.add(
          MemoryRecords.withRecords(
                  firstOffset + from, Compression.NONE, batch.toArray(SimpleRecord[]::new))
              .buffer());
    }
  }

  /** A record with this value, which is text, bytes or null; or the record itself. */
  static SimpleRecord record(Object value) {
    if (value instanceof SimpleRecord record) {
      return record;
    }
    return new SimpleRecord(
        NOW, null, value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value);
  }

  @Override
  public void forEach(Visitor visitor) {
    passes++;
    var cursor = new RecordCursor(64 << 20);
    for (ByteBuffer batch : batches) {
      cursor.open(batch);
      while (cursor.next()) {
        visitor.visit(partition, cursor);
      }
    }
  }
}
