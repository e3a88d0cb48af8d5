package io.frazil.lakehouse.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.lakehouse.progress.PartitionOffsets;
import io.frazil.wal.Wal;
import io.frazil.wal.WalConfig;
import io.frazil.wal.append.AppendStream;
import io.frazil.wal.membership.BrokerAddress;
import io.frazil.wal.topic.Topic;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicLogTest {
  private static final int PARTITIONS = 16;
  private static final int BATCHES = 50;

  @Test
  void objectsThatOutweighTheCacheAreDownloadedOnceAndNotForEachPartition(@TempDir Path dataDir) {
    var meters = new SimpleMeterRegistry();
    var settings =
        Map.of(WalConfig.TAIL_CACHE_BYTES, "0", WalConfig.CATCH_UP_CACHE_BYTES, "500000");
    var address = new BrokerAddress("127.0.0.1", 1, Optional.empty());
    try (Wal wal =
        Wal.open(
            WalConfig.from(settings, dataDir), address, List.of(), Clock.systemUTC(), meters)) {
      Topic topic = wal.topics().create("events", PARTITIONS, Map.of());
      appendTwoRecordBatches(wal, topic);
      long end = 2L * BATCHES - 1;
      long[] next = new long[PARTITIONS];
      Arrays.fill(next, 1);

      new TopicLog(wal.reader())
          .records(
              topic.id(),
              PartitionOffsets.of(PARTITIONS, p -> 1),
              PartitionOffsets.of(PARTITIONS, p -> end))
          .forEach((partition, record) -> assertThat(record.offset()).isEqualTo(next[partition]++));

      assertThat(next).containsOnly(end);
      assertThat(meters.summary("frazil.wal.downloads").totalAmount())
          .isLessThan(2 * meters.summary("frazil.wal.object.size").totalAmount());
    }
  }

  private static void appendTwoRecordBatches(Wal wal, Topic topic) {
    var record = new SimpleRecord(new byte[1000]);
    ByteBuffer batch = MemoryRecords.withRecords(Compression.NONE, record, record).buffer();
    AppendStream stream = wal.writer().newStream();
    for (int i = 0; i < BATCHES; i++) {
      IntStream.range(0, PARTITIONS)
          .mapToObj(p -> stream.append(topic.partition(p), batch))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }
}
