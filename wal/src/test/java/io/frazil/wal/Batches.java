package io.frazil.wal;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Builds batches and reads them back, both with Kafka's own classes. */
public final class Batches {
  private Batches() {}

  public static ByteBuffer of(String... values) {
    return MemoryRecords.withRecords(Compression.NONE, records(values)).buffer();
  }

  public static ByteBuffer idempotent(long producerId, int epoch, int sequence, String... values) {
    return MemoryRecords.withIdempotentRecords(
            Compression.NONE, producerId, (short) epoch, sequence, records(values))
        .buffer();
  }

  /** A compressed batch with a record for each timestamp. */
  public static ByteBuffer at(long... timestamps) {
    return MemoryRecords.withRecords(
            Compression.lz4().build(),
            Arrays.stream(timestamps)
                .mapToObj(timestamp -> new SimpleRecord(timestamp, new byte[1]))
                .toArray(SimpleRecord[]::new))
        .buffer();
  }

  /** One record whose value is {@code label} and then enough spaces to fill {@code bytes}. */
  public static ByteBuffer padded(Object label, int bytes) {
    return of(label + " ".repeat(bytes));
  }

  private static SimpleRecord[] records(String... values) {
    return Arrays.stream(values)
        .map(value -> new SimpleRecord(1000, value.getBytes(StandardCharsets.UTF_8)))
        .toArray(SimpleRecord[]::new);
  }

  /** Each record as {@code offset:value}, after checking what a client would. */
  public static List<String> contents(List<ByteBuffer> batches) {
    List<String> contents = new ArrayList<>();
    for (ByteBuffer bytes : batches) {
      RecordBatch batch = MemoryRecords.readableRecords(bytes.duplicate()).firstBatch();
      batch.ensureValid();
      assertThat(batch.sizeInBytes()).isEqualTo(bytes.remaining());
      assertThat(batch.partitionLeaderEpoch()).isEqualTo(Topic.LEADER_EPOCH);
      batch.forEach(
          record ->
              contents.add(
                  record.offset()
                      + ":"
                      + StandardCharsets.UTF_8.decode(record.value()).toString().strip()));
    }
    return contents;
  }
}
