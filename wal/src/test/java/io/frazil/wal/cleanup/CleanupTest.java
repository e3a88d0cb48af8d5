package io.frazil.wal.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.wal.UpkeepTestBase;
import io.frazil.wal.format.Footer;
import io.frazil.wal.format.ObjectKind;
import io.frazil.wal.store.FlakyStore.Step;
import io.frazil.wal.store.ObjectStoreException;
import io.frazil.wal.topic.PartitionId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class CleanupTest extends UpkeepTestBase {
  @Test
  void anObjectWithARefusedBatchGoesOnceItsGoodOneExpiresThoughTheFirstDeleteFails() {
    PartitionId good = log.partition("good", KEEP_AN_HOUR);
    PartitionId other = log.partition("other", KEEP_FOR_EVER);
    var sends =
        log.inOneObject(
            () ->
                List.of(
                    log.send(good, log.batch("a")),
                    log.send(other, log.producerBatch(7, 5, "out of order"))));
    assertThat(sends.get(0)).succeedsWithin(MINUTE);
    assertThat(sends.get(1)).failsWithin(MINUTE);
    log.collectGarbage();
    assertThat(log.storedKeys()).hasSize(1);

    log.applyRetentionAfter(HOUR);
    log.store.fail(Step.DELETE);
    log.collectGarbage();
    assertThat(log.storedKeys()).hasSize(1);
    assertThat(log.meters.get("frazil.wal.cleanup.failures").counter().count()).isOne();

    log.store.recover();
    log.wal().upkeep().cleanUp();
    assertThat(log.storedKeys()).isEmpty();
    assertThat(log.countRows("log_objects")).isZero();
  }

  @Test
  void readersGetTheirDelayAndAnObjectOfDuplicatesGoesToo() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.send(partition, log.producerBatch(7, 0, "a")).join();
    log.send(partition, log.producerBatch(7, 0, "a")).join();

    log.wal().upkeep().cleanUp();
    log.clock.advance(Duration.ofSeconds(119));
    log.wal().upkeep().cleanUp();
    assertThat(log.storedKeys()).hasSize(2);

    log.collectGarbage();
    assertThat(log.storedKeys()).hasSize(1);
    assertThat(log.contents(partition)).containsExactly("0=a");
  }

  @Test
  void aStuckTopicPinsNoBytesOfOthers() {
    PartitionId stuck = log.heldTopic("stuck", 1, KEEP_AN_HOUR).partition(0);
    PartitionId flowing = log.partition("flowing", KEEP_AN_HOUR);
    log.inOneObject(
            () ->
                List.of(
                    log.send(stuck, log.batch("held")), log.send(flowing, log.batch("expired"))))
        .forEach(send -> assertThat(send).succeedsWithin(MINUTE));

    log.applyRetentionAfter(HOUR.plus(MINUTE));
    log.mergeAfter(Duration.ofHours(23));
    log.collectGarbage();

    assertThat(log.storeContains("expired")).isFalse();
    assertThat(log.contents(stuck)).containsExactly("0=held");
  }

  @Test
  void theSweepTakesOldUploadsThatNeverCommittedAndNothingElse() throws IOException {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "committed");
    ByteBuffer foreign = ByteBuffer.allocate(100);
    Footer.writeHeader(foreign, ObjectKind.WAL, Uuid.randomUuid());
    log.store.put(ObjectKind.WAL.newKey(log.clock, new Random(1)), foreign.clear());
    log.store.put("segments/notes.txt", UTF_8.encode("mine"));
    List<String> spared = log.storedKeys();
    log.store.fail(Step.WRITTEN);
    assertThat(log.send(partition, log.batch("abandoned")))
        .failsWithin(MINUTE)
        .withThrowableThat()
        .withRootCauseInstanceOf(ObjectStoreException.class);
    log.store.recover();
    for (String key : log.storedKeys()) {
      Files.setLastModifiedTime(
          directory.resolve("wal").resolve(key), FileTime.from(log.clock.instant()));
    }

    log.clock.advance(OrphanSweep.MIN_AGE.minus(HOUR));
    log.collectGarbage();
    assertThat(log.storeContains("abandoned")).isTrue();

    log.clock.advance(Duration.ofDays(1));
    log.collectGarbage();
    assertThat(log.storedKeys()).isEqualTo(spared);
    assertThat(log.store.keys("")).contains("cluster.properties");
  }

  @Test
  void theSweepSparesAnUploadInFlightWhenTheStoresClockIsDaysBehind() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "a");
    log.append(partition, "b");
    log.store.onEachStep(
        (step, key) -> {
          if (step == Step.WRITTEN) {
            log.collectGarbage();
          }
        });

    log.ageAllFiles();
    log.mergeAfter(MINUTE);

    assertThat(log.countRows("log_index")).isOne();
    assertThat(log.contents(partition)).containsExactly("0=a", "1=b");
  }

  @Test
  void aDatabaseThatLostCommitsGetsNothingDeleted() {
    PartitionId partition = log.partition("orders", KEEP_FOR_EVER);
    log.append(partition, "acknowledged");
    log.wal()
        .database()
        .useWrite(
            backup ->
                List.of("log_index", "log_objects", "commit_counts")
                    .forEach(table -> backup.execute("DELETE FROM " + table)));

    log.ageAllFiles();
    assertThatThrownBy(log::collectGarbage).hasMessageContaining("is behind");
    log.collectGarbage();

    assertThat(log.storeContains("acknowledged")).isTrue();
  }

  @Test
  void anIdleLogMakesNoRequestAndNoTransaction() {
    log.append(log.partition("orders", KEEP_FOR_EVER), "a");
    Runnable allJobs =
        () -> {
          log.mergeAfter(HOUR);
          log.applyRetentionAfter(HOUR);
          log.collectGarbage();
        };
    allJobs.run();
    List<String> calls = new ArrayList<>();
    log.store.onEachStep((step, key) -> calls.add(step + " " + key));
    log.aroundWrites(() -> calls.add("transaction"));

    allJobs.run();

    assertThat(calls).isEmpty();
  }
}
