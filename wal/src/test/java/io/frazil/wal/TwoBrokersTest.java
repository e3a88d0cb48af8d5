package io.frazil.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.testkit.Postgres;
import io.frazil.wal.append.AppendResult;
import io.frazil.wal.append.AppendStream;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.store.FlakyStore;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TwoBrokersTest {
  private FlakyStore storeOfA;
  private LogDriver a;
  private LogDriver b;
  private PartitionId partition;

  @BeforeEach
  void open(@TempDir Path directory) {
    WalConfig config = LogDriver.config(Postgres.newDatabaseUrl(), false, Map.of());
    storeOfA = new FlakyStore(directory);
    a = new LogDriver(config, storeOfA);
    b = new LogDriver(config, new FlakyStore(directory));
    partition = a.newPartition();
    b.wal.poll();
  }

  @AfterEach
  void close() {
    a.close();
    b.close();
  }

  @Test
  void eachLearnsOfTheOthersCommitsByPollingAndReadsNoPartitionOtherwise() {
    List<Set<PartitionId>> grown = new ArrayList<>();
    b.wal.reader().onGrowth(grown::add);
    b.append(partition, Batches.of("a"));
    assertThat(b.database.statementsOf(b.wal::poll)).noneMatch(s -> s.contains("log_partitions"));
    a.append(partition, Batches.of("b"));
    assertThat(b.wal.reader().offsets(partition).end()).isEqualTo(1);

    b.wal.poll();

    assertThat(b.wal.reader().offsets(partition).end()).isEqualTo(2);
    assertThat(grown).containsExactly(Set.of(partition), Set.of(partition));
    assertThat(b.database.statementsOf(b.wal::poll)).noneMatch(s -> s.contains("log_partitions"));
    b.append(partition, Batches.of("c"));
    assertThat(a.readAll(partition, 0)).containsExactly("0:a", "1:b", "2:c");
    assertThat(b.readAll(partition, 0)).containsExactly("0:a", "1:b", "2:c");
    assertThat(a.wal.producerIds().next()).isNotEqualTo(b.wal.producerIds().next());
  }

  @Test
  void aProducerThatSendsEverythingToBothIsStoredOnce() {
    Topic topic = a.newTopic(8);
    b.wal.poll();
    List<AppendStream> streams = List.of(a.wal.writer().newStream(), b.wal.writer().newStream());
    for (int sequence = 0; sequence < 20; sequence++) {
      List<CompletableFuture<AppendResult>> results = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        ByteBuffer batch = Batches.idempotent(1, 0, sequence, "v" + sequence);
        results.add(streams.get(0).append(topic.partition(i), batch));
        results.add(streams.get(1).append(topic.partition(7 - i), batch));
      }
      assertThat(results).map(r -> LogDriver.get(r).baseOffset()).containsOnly((long) sequence);
    }

    List<String> expected = IntStream.range(0, 20).mapToObj(i -> i + ":v" + i).toList();
    for (int i = 0; i < 8; i++) {
      assertThat((i % 2 == 0 ? a : b).readAll(topic.partition(i), 0)).isEqualTo(expected);
    }
  }

  @Test
  void aBrokerThatWasPausedPastTheDeadlineCannotCommit() {
    pauseAfterUploadWhile(() -> a.clock.advance(Duration.ofSeconds(11)), "wal.commit.deadline.ms");
  }

  @Test
  void aBrokerThatWasEvictedWhilePausedCannotCommitEvenAfterItRejoins() {
    pauseAfterUploadWhile(
        () -> {
          for (int beat = 0; beat <= Membership.MISSED_HEARTBEATS; beat++) {
            b.wal.membership().runOnce();
          }
          a.wal.membership().runOnce();
        },
        "has ended");
  }

  private void pauseAfterUploadWhile(Runnable meanwhile, String reason) {
    Gate pause = new Gate();
    storeOfA.onEachStep(
        (step, key) -> {
          if (step == FlakyStore.Step.WRITTEN) {
            pause.pass();
          }
        });
    CompletableFuture<AppendResult> stale =
        a.wal.writer().newStream().append(partition, Batches.of("k=1"));
    pause.awaitArrival();
    b.append(partition, Batches.of("k=1"));
    b.append(partition, Batches.of("k=2"));
    meanwhile.run();
    pause.open();

    assertThatThrownBy(() -> LogDriver.get(stale))
        .isInstanceOf(KafkaStorageException.class)
        .hasMessageContaining(reason);
    a.append(partition, Batches.of("k=3"));
    assertThat(b.readAll(partition, 0)).containsExactly("0:k=1", "1:k=2", "2:k=3");
  }
}
