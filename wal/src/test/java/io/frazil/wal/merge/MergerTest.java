package io.frazil.wal.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.wal.UpkeepConfig;
import io.frazil.wal.UpkeepTestBase;
import io.frazil.wal.membership.BrokerAddress;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.store.FlakyStore.Step;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

class MergerTest extends UpkeepTestBase {
  private static final int BUFFER_BYTES = 256 * 1024;

  @Override
  protected Map<String, String> settings() {
    return Map.of(UpkeepConfig.MERGE_BUFFER_BYTES, String.valueOf(BUFFER_BYTES));
  }

  @Test
  void aFetchInsideABatchGetsItWholeBeforeAndAfterAMerge() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "0", "1", "2", "3", "4");
    log.append(partition, "5", "6", "7", "8", "9");
    List<ByteBuffer> before = List.of(fetchOneByte(partition, 2), fetchOneByte(partition, 8));

    log.mergeAfter(MINUTE);
    log.collectGarbage();

    assertThat(log.storedKeys()).singleElement().asString().startsWith("segments/");
    assertThat(List.of(fetchOneByte(partition, 2), fetchOneByte(partition, 8))).isEqualTo(before);
    assertThat(MemoryRecords.readableRecords(before.get(1)).records())
        .extracting(record -> record.offset())
        .containsExactly(5L, 6L, 7L, 8L, 9L);
  }

  @Test
  void leavesYoungObjectsAndALoneOneAsTheyAre() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "a");
    log.append(partition, "b");
    log.mergeAfter(Duration.ofSeconds(59));
    assertThat(tiers()).containsExactly("0", "0");

    log.mergeAfter(MINUTE);
    log.append(partition, "c");
    log.mergeAfter(HOUR);

    assertThat(tiers()).containsExactly("0", "1");
  }

  @Test
  void indexRowsFollowPartitionsAndNotRequests() {
    Topic topic = log.heldTopic("orders", 3, KEEP_FOR_EVER);
    List<PartitionId> partitions = IntStream.range(0, 3).mapToObj(topic::partition).toList();
    List<String> expected = new ArrayList<>();
    for (int offset = 0; offset < 2 * MergePolicy.FAN_IN; offset++) {
      log.appendTogether(partitions, "v" + offset);
      expected.add(offset + "=v" + offset);
      log.mergeAfter(MINUTE);
    }

    assertThat(tiers()).containsExactly("2", "2", "2");
    assertThat(partitions).allSatisfy(p -> assertThat(log.contents(p)).isEqualTo(expected));
  }

  @Test
  void aBusyPartitionIsRewrittenOnceInBoundedSteps() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    for (int i = 0; i < 6; i++) {
      log.append(partition, "x".repeat(BUFFER_BYTES / 4 + i));
    }
    List<String> before = log.contents(partition);
    long bytes = log.wal().reader().bytesBetween(partition, 1, 5);

    log.mergeAfter(MINUTE);

    assertThat(tiers()).containsExactly("5", "5");
    assertThat(log.contents(partition)).isEqualTo(before);
    assertThat(log.wal().reader().bytesBetween(partition, 1, 5)).isEqualTo(bytes);
  }

  @Test
  void leavesOutDuplicatesAndRefusedBatches() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.send(partition, log.producerBatch(7, 0, "first")).join();
    log.inOneObject(
            () -> {
              var unused = log.send(partition, log.producerBatch(7, 0, "again"));
              unused = log.send(partition, log.producerBatch(7, 9, "too early"));
              return log.send(partition, log.batch("second"));
            })
        .join();

    log.mergeAfter(MINUTE);
    log.collectGarbage();

    assertThat(log.contents(partition)).containsExactly("0=first", "1=second");
    assertThat(List.of("again", "too early")).noneMatch(log::storeContains);
  }

  @Test
  void mergedRecordsExpireOnTime() {
    PartitionId partition = log.partition("orders", KEEP_AN_HOUR);
    log.append(partition, "old");
    log.clock.advance(Duration.ofMinutes(30));
    log.append(partition, "new");
    log.mergeAfter(MINUTE);
    assertThat(tiers()).containsExactly("1", "1");

    log.applyRetentionAfter(Duration.ofMinutes(30));

    assertThat(log.contents(partition)).containsExactly("1=new");
  }

  @Test
  void aHalfDeadSegmentIsRewrittenSoon() {
    PartitionId kept = segmentThatLost("gone".repeat(100), "kept");

    log.mergeAfter(MergePolicy.HALF_DEAD_GRACE);
    log.collectGarbage();

    assertThat(log.storeContains("gone")).isFalse();
    assertThat(log.contents(kept)).containsExactly("0=kept");
  }

  @Test
  void anyDeadByteIsGoneWithinADay() {
    PartitionId kept = segmentThatLost("gone", "kept".repeat(100));
    log.mergeAfter(HOUR);
    log.collectGarbage();
    assertThat(log.storeContains("gone")).isTrue();

    log.mergeAfter(Duration.ofHours(22));
    log.collectGarbage();

    assertThat(log.storeContains("gone")).isFalse();
    assertThat(log.contents(kept)).hasSize(1);
  }

  @Test
  void recordsThatExpireDuringAMergeStayExpired() {
    PartitionId brief = log.partition("brief", KEEP_AN_HOUR);
    PartitionId lasting = log.partition("lasting", KEEP_FOR_EVER);
    log.appendTogether(List.of(brief, lasting), "a");
    log.clock.advance(Duration.ofMinutes(2));
    log.appendTogether(List.of(brief, lasting), "b");
    onceStored(() -> log.applyRetentionAfter(Duration.ofMinutes(58)));

    log.mergeAfter(MINUTE);
    log.collectGarbage();

    assertThat(log.contents(brief)).containsExactly("1=b");
    assertThat(log.contents(lasting)).containsExactly("0=a", "1=b");
  }

  @Test
  void aMergerThatWasReplacedOrSleptForDaysCommitsNothing() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "a");
    log.append(partition, "b");

    onceStored(() -> log.clock.advance(SegmentCommit.DEADLINE.plus(MINUTE)));
    log.mergeAfter(MINUTE);
    BrokerAddress same = new BrokerAddress("127.0.0.1", 1, Optional.empty());
    onceStored(() -> Membership.join(log.wal().database(), same));
    log.mergeAfter(MINUTE);

    assertThat(log.store.keys("segments/")).hasSize(2);
    assertThat(tiers()).containsExactly("0", "0");
  }

  @Test
  void aCrashBetweenTheTransactionsOfOneSegmentLosesNothingAndHidesNoCopy() {
    Topic first = log.heldTopic("first", 100, KEEP_FOR_EVER);
    PartitionId last = log.partition("last", KEEP_FOR_EVER);
    for (int i = 0; i < 10; i++) {
      log.appendTogether(IntStream.range(0, 100).mapToObj(first::partition).toList(), "v");
    }
    log.append(last, "secret");
    log.aroundWrites(
        () -> {
          if (tiers().contains("1")) {
            throw new IllegalStateException("crashed");
          }
        });
    assertThatThrownBy(() -> log.mergeAfter(MINUTE)).hasMessage("crashed");
    log.aroundWrites(() -> {});
    assertThat(tiers()).hasSize(101).containsOnlyOnce("0");
    assertThat(log.contents(last)).containsExactly("0=secret");

    log.wal().topics().delete(last.topicId());
    log.applyRetentionAfter(MINUTE);
    log.mergeAfter(MergePolicy.DEAD_BYTES_LIMIT);
    log.collectGarbage();

    assertThat(log.storeContains("secret")).isFalse();
    assertThat(log.contents(first.partition(99))).hasSize(10);
  }

  @Test
  void damagedObjectsAreNotCopiedAndHoldUpNoOthers() {
    PartitionId damaged = log.partition("damaged", KEEP_FOR_EVER);
    PartitionId healthy = log.partition("healthy", KEEP_FOR_EVER);
    List.of("lost", "cut", "flipped").forEach(value -> log.append(damaged, value));
    log.append(healthy, "a");
    log.append(healthy, "b");
    List<String> keys = log.storedKeys().subList(0, 3);
    List<ByteBuffer> originals = keys.stream().map(k -> log.store.getAll(k).orElseThrow()).toList();
    log.store.delete(keys.subList(0, 1));
    log.store.put(keys.get(1), originals.get(1).slice(0, 30));
    log.store.put(keys.get(2), log.store.getAll(keys.get(2)).orElseThrow().put(92, (byte) '!'));

    log.mergeAfter(MINUTE);
    assertThat(tiers()).containsExactly("0", "0", "0", "1");
    assertThat(log.meters.get("frazil.wal.merge.unreadable").gauge().value()).isEqualTo(3);

    IntStream.range(0, 3).forEach(i -> log.store.put(keys.get(i), originals.get(i)));
    log.mergeAfter(MergeCandidates.RETRY_UNREADABLE);
    assertThat(tiers()).containsExactly("1", "1");
    assertThat(log.contents(damaged)).containsExactly("0=lost", "1=cut", "2=flipped");
  }

  /** Merges two topics into one segment, lets one expire, and returns the other's partition. */
  private PartitionId segmentThatLost(String expiring, String remaining) {
    PartitionId kept = log.partition("kept", KEEP_FOR_EVER);
    log.append(log.partition("brief", KEEP_AN_HOUR), expiring);
    log.append(kept, remaining);
    log.mergeAfter(MINUTE);
    log.applyRetentionAfter(HOUR);
    return kept;
  }

  private void onceStored(Runnable action) {
    log.store.onEachStep(
        (step, key) -> {
          if (step == Step.WRITTEN) {
            log.store.recover();
            action.run();
          }
        });
  }

  private ByteBuffer fetchOneByte(PartitionId partition, long offset) {
    List<ByteBuffer> batches = log.wal().reader().read(partition, offset, 10, 1, true).join();
    assertThat(batches).hasSize(1);
    return batches.get(0);
  }

  /** For each index row, the tier of its object. */
  private List<String> tiers() {
    return log.query(
        "SELECT tier FROM log_index i JOIN log_objects o ON o.object_key = i.object_key ORDER BY 1");
  }
}
