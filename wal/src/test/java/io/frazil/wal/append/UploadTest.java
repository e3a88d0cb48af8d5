package io.frazil.wal.append;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.frazil.wal.Batches;
import io.frazil.wal.Gate;
import io.frazil.wal.LogDriver;
import io.frazil.wal.WalConfig;
import io.frazil.wal.db.DatabaseKind;
import io.frazil.wal.format.ObjectKind;
import io.frazil.wal.sequence.ProducerState;
import io.frazil.wal.store.FlakyStore;
import io.frazil.wal.store.ObjectStoreException;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.UnknownProducerIdException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadTest {
  /** Every batch fills an object, and so is uploaded at once. */
  private static final Map<String, String> OBJECT_PER_BATCH =
      Map.of(WalConfig.MAX_OBJECT_BYTES, "1");

  @TempDir Path directory;
  private final Gate gate = new Gate();
  private final AtomicInteger uploads = new AtomicInteger();
  private final AtomicInteger stored = new AtomicInteger();
  private FlakyStore store;
  private LogDriver log;
  private Topic topic;
  private PartitionId partition;
  private AppendStream stream;

  private void open(boolean remote, Map<String, String> settings) {
    store = new FlakyStore(directory);
    log =
        new LogDriver(
            LogDriver.config(DatabaseKind.SQLITE.newUrl(directory), remote, settings), store);
    topic = log.newTopic(2);
    partition = topic.partition(0);
    stream = log.wal.writer().newStream();
  }

  @AfterEach
  void close() {
    gate.open();
    log.close();
  }

  /** Stops the next upload at the gate, and then lets it go on or fails it. */
  private CompletableFuture<AppendResult> appendAndHold(ByteBuffer batch, boolean fail) {
    store.onEachStep(
        (step, key) -> {
          if (step == FlakyStore.Step.WRITTEN) {
            stored.incrementAndGet();
          } else if (step == FlakyStore.Step.WRITE && uploads.incrementAndGet() == 1) {
            gate.pass();
            if (fail) {
              throw new ObjectStoreException("The store is down.");
            }
          }
        });
    CompletableFuture<AppendResult> result = stream.append(partition, batch);
    gate.awaitArrival();
    return result;
  }

  private static void assertRetriable(CompletableFuture<AppendResult> result) {
    assertThatThrownBy(() -> LogDriver.get(result)).isInstanceOf(KafkaStorageException.class);
  }

  @Test
  void uploadsOverlapAndCommitsKeepTheirOrder() {
    open(false, OBJECT_PER_BATCH);
    CompletableFuture<AppendResult> first = appendAndHold(Batches.of("a"), false);
    CompletableFuture<AppendResult> second = stream.append(partition, Batches.of("b"));
    await().until(() -> stored.get() == 1);
    assertThat(second).isNotDone();

    gate.open();

    assertThat(LogDriver.get(first).baseOffset()).isZero();
    assertThat(LogDriver.get(second).baseOffset()).isEqualTo(1);
  }

  @Test
  void aFailureTakesTheLaterAppendsOfItsConnectionAndPartitionAndNoOthers() {
    open(false, OBJECT_PER_BATCH);
    CompletableFuture<AppendResult> first = appendAndHold(Batches.of("first"), true);
    CompletableFuture<AppendResult> second = stream.append(partition, Batches.of("second"));
    CompletableFuture<AppendResult> otherPartition =
        stream.append(topic.partition(1), Batches.of("x"));
    CompletableFuture<AppendResult> otherConnection =
        log.wal.writer().newStream().append(partition, Batches.of("other"));

    gate.open();

    assertRetriable(first);
    assertRetriable(second);
    assertThat(LogDriver.get(otherPartition).baseOffset()).isZero();
    assertThat(LogDriver.get(otherConnection).baseOffset()).isZero();
    LogDriver.get(stream.append(partition, Batches.of("first")));
    assertThat(log.readAll(partition, 0)).containsExactly("0:other", "1:first");
  }

  @Test
  void aNewProducersFailedFirstBatchIsNotLostBehindItsSuccessors() {
    open(false, OBJECT_PER_BATCH);
    CompletableFuture<AppendResult> first = appendAndHold(Batches.idempotent(1, 0, 0, "a"), true);
    CompletableFuture<AppendResult> second =
        stream.append(partition, Batches.idempotent(1, 0, 1, "b"));
    await().until(() -> stored.get() == 1);
    gate.open();
    assertRetriable(first);
    assertRetriable(second);

    // This one was on the wire when the others failed.
    assertRetriable(stream.append(partition, Batches.idempotent(1, 0, 2, "c")));
    assertThatThrownBy(() -> log.append(partition, Batches.idempotent(1, 0, 2, "c")))
        .isInstanceOf(UnknownProducerIdException.class);

    List<String> values = List.of("a", "b", "c");
    for (int i = 0; i < 3; i++) {
      LogDriver.get(stream.append(partition, Batches.idempotent(1, 0, i, values.get(i))));
    }
    assertThat(log.readAll(partition, 0)).containsExactly("0:a", "1:b", "2:c");
  }

  @Test
  void aProducerThatNeverRepeatsItsFailedBatchIsSoonToldTheTruth() {
    open(false, Map.of());
    store.fail(FlakyStore.Step.WRITE);
    assertRetriable(stream.append(partition, Batches.idempotent(1, 0, 0, "a")));
    store.recover();
    ByteBuffer successor = Batches.idempotent(1, 0, 1, "b");
    for (int i = 0; i < ProducerState.REMEMBERED_BATCHES; i++) {
      assertRetriable(stream.append(partition, successor));
    }
    assertThatThrownBy(() -> LogDriver.get(stream.append(partition, successor)))
        .isInstanceOf(UnknownProducerIdException.class);
  }

  @Test
  void anUploadThatFailsAfterDoingTheWorkIsNotInTheLog() {
    open(false, Map.of());
    store.fail(FlakyStore.Step.WRITTEN);
    assertRetriable(stream.append(partition, Batches.of("orphan")));
    store.recover();
    log.append(partition, Batches.of("a"));

    assertThat(store.keys(ObjectKind.WAL.folder())).hasSize(2);
    assertThat(log.readAll(partition, 0)).containsExactly("0:a");
  }

  @Test
  void anUploadThatHangsFailsAtTheDeadline() {
    open(false, Map.of(WalConfig.COMMIT_DEADLINE, "100"));
    store.onEachStep((step, key) -> gate.pass());
    assertThatThrownBy(() -> log.append(partition, Batches.of("a")))
        .isInstanceOf(KafkaStorageException.class)
        .hasMessageContaining("within 100 ms");
  }

  @Test
  void aStoreThatHangsIsGivenNoMoreObjectsToHoldUntilItAnswers() {
    open(false, Map.of(WalConfig.COMMIT_DEADLINE, "100"));
    store.onEachStep(
        (step, key) -> {
          uploads.incrementAndGet();
          gate.pass();
        });
    ByteBuffer large = Batches.of("x".repeat(8 << 20));
    for (int retry = 0; retry < 6; retry++) {
      assertRetriable(stream.append(partition, large));
    }
    assertThat(uploads.get()).isLessThanOrEqualTo(2);

    gate.open();
    await().ignoreExceptions().until(() -> log.append(partition, Batches.of("a")) == 0);
  }

  @Test
  void aSlowRemoteUploadIsSentAgainAndCommittedOnce() {
    open(true, Map.of());
    assertThat(LogDriver.get(appendAndHold(Batches.of("a"), false)).baseOffset()).isZero();
    gate.open();
    await().until(() -> stored.get() == 2);

    assertThat(log.meters.counter("frazil.wal.upload.hedges").count()).isEqualTo(1);
    assertThat(store.keys(ObjectKind.WAL.folder())).hasSize(1);
    assertThat(log.readAll(partition, 0)).containsExactly("0:a");
  }

  @Test
  void onADirectoryWhatArrivesDuringOneUploadSharesTheNext() {
    open(false, Map.of());
    CompletableFuture<AppendResult> first = appendAndHold(Batches.of("a"), false);
    List<CompletableFuture<AppendResult>> later =
        IntStream.range(0, 500).mapToObj(i -> stream.append(partition, Batches.of("b"))).toList();
    gate.open();

    LogDriver.get(first);
    assertThat(LogDriver.get(later.get(499)).baseOffset()).isEqualTo(500);
    log.close();
    assertThat(store.keys(ObjectKind.WAL.folder())).hasSize(2);
  }
}
