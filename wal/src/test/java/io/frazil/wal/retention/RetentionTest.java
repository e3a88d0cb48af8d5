package io.frazil.wal.retention;

import static io.frazil.wal.UpkeepRig.records;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.wal.UpkeepTestBase;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

class RetentionTest extends UpkeepTestBase {
  @Test
  void oldRecordsGoAndOffsetsCarryOn() {
    PartitionId partition = log.partition("orders", KEEP_AN_HOUR);
    log.append(partition, "a", "b");
    log.applyRetentionAfter(Duration.ofMinutes(59));
    assertThat(log.logStart(partition)).isZero();
    log.append(partition, "c");

    log.applyRetentionAfter(MINUTE);
    log.wal().poll();

    assertThat(log.wal().reader().offsets(partition).logStart()).isEqualTo(2);
    assertThat(log.wal().reader().read(partition, 1, 3, 1000, true))
        .failsWithin(MINUTE)
        .withThrowableThat()
        .withCauseInstanceOf(OffsetOutOfRangeException.class);
    log.applyRetentionAfter(HOUR);
    log.append(partition, "d");
    assertThat(log.contents(partition)).containsExactly("3=d");
  }

  @Test
  void missingAndAbsurdTimestampsAgeByTheBrokersClock() {
    PartitionId partition = log.partition("orders", KEEP_AN_HOUR);
    for (long timestamp : new long[] {-1, Long.MAX_VALUE, 0}) {
      log.send(
              partition,
              MemoryRecords.withRecords(Compression.NONE, records(timestamp, "x")).buffer())
          .join();
    }

    log.applyRetentionAfter(MINUTE);
    assertThat(log.logStart(partition)).isZero();
    log.applyRetentionAfter(HOUR);
    assertThat(log.logStart(partition)).isOne();
    log.applyRetentionAfter(HOUR);
    assertThat(log.logStart(partition)).isEqualTo(3);
  }

  @Test
  void keepsAtLeastRetentionBytes() {
    int limit = 2 * log.batch("x").remaining() + 1;
    PartitionId partition = log.partition("orders", Map.of("retention.bytes", "" + limit));
    List.of("a", "b", "c", "d", "e").forEach(value -> log.append(partition, value));

    log.applyRetentionAfter(MINUTE);

    assertThat(log.contents(partition)).containsExactly("2=c", "3=d", "4=e");
  }

  @Test
  void neverPassesAHoldEvenOneThatMovesBackAtTheLastMoment() {
    PartitionId partition = log.heldTopic("orders", 1, KEEP_AN_HOUR).partition(0);
    log.append(partition, "a");
    log.append(partition, "b", "c");
    log.applyRetentionAfter(Duration.ofDays(30));
    assertThat(log.logStart(partition)).isZero();

    log.moveHold(partition, 3);
    log.aroundWrites(
        () -> {
          log.aroundWrites(() -> {});
          log.moveHold(partition, 2);
        });
    log.applyRetentionAfter(MINUTE);

    assertThat(log.contents(partition)).containsExactly("1=b", "2=c");
  }

  @Test
  void aProducerIsRememberedAfterItsRecordsAreGone() {
    PartitionId partition = log.partition("orders", KEEP_AN_HOUR);
    log.send(partition, log.producerBatch(7, 0, "a")).join();
    log.applyRetentionAfter(Duration.ofHours(2));

    assertThat(log.send(partition, log.producerBatch(7, 0, "a")).join().baseOffset()).isZero();
    log.send(partition, log.producerBatch(7, 1, "b")).join();
    assertThat(log.contents(partition)).containsExactly("1=b");
  }

  @Test
  void aDeletedTopicStaysUntilReleasedAndThenLeavesNoTrace() {
    Topic topic = log.heldTopic("orders", 2, KEEP_FOR_EVER);
    log.send(topic.partition(0), log.producerBatch(7, 0, "a")).join();
    log.wal().topics().delete(topic.id());
    log.applyRetentionAfter(HOUR);
    log.collectGarbage();
    assertThat(log.contents(topic.partition(0))).containsExactly("0=a");

    log.release(topic);
    log.applyRetentionAfter(MINUTE);
    log.collectGarbage();

    assertThat(log.storedKeys()).isEmpty();
    assertThat(
            List.of(
                "topics",
                "topic_settings",
                "log_partitions",
                "log_index",
                "log_objects",
                "log_producers"))
        .allMatch(table -> log.countRows(table) == 0);
  }
}
