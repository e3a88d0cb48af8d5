package io.frazil.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.testkit.KafkaSocket;
import io.frazil.testkit.ManualClock;
import io.frazil.wal.read.Offsets;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.ProducerEpoch;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidRegularExpression;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Transactions through real Java clients, on each database and in each protocol version. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionsContract {
  Path dataDir;
  ManualClock clock;
  WireBroker broker;
  Topic topic;
  TransactionClients clients;

  abstract Map<String, String> settings();

  @BeforeAll
  void start(@TempDir Path directory) {
    dataDir = directory;
    var settings = new HashMap<>(settings());
    // Without a cache, every read goes through the index.
    settings.put("wal.cache.tail.bytes", "0");
    settings.put("wal.merge.delay.ms", "0");
    clock = new ManualClock(Instant.now());
    broker = new WireBroker(dataDir, settings, clock);
  }

  @AfterAll
  void stop() {
    broker.close();
  }

  @BeforeEach
  void newTopic() {
    topic = broker.newTopic(2);
    clients = new TransactionClients("127.0.0.1:" + broker.port(), topic.name());
  }

  @AfterEach
  void closeClients() {
    clients.close();
  }

  @Test
  void interleavedTransactionsReadTheSameBeforeAndAfterAMerge() throws Exception {
    var random = new Random(4);
    var producers = List.of(clients.begin("a"), clients.begin("b"), clients.begin("c"));
    List<String> sent = new ArrayList<>();
    List<String> open = new ArrayList<>();
    Set<String> aborted = new HashSet<>();
    for (int step = 0; step < 40 || !open.isEmpty(); step++) {
      int index = random.nextInt(producers.size());
      var producer = producers.get(index);
      List<String> own = open.stream().filter(value -> value.startsWith(index + "-")).toList();
      if (step < 40 && random.nextInt(3) > 0) {
        String value = index + "-" + step;
        clients.send(producer, 0, value);
        sent.add(value);
        open.add(value);
        continue;
      }
      if (random.nextBoolean()) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
        aborted.addAll(own);
      }
      open.removeAll(own);
      producer.beginTransaction();
    }
    List<String> committed = sent.stream().filter(value -> !aborted.contains(value)).toList();
    assertThat(committed).isNotEmpty().hasSizeLessThan(sent.size());
    assertThat(clients.committed(0)).isEqualTo(committed);

    broker.wal.upkeep().merge();

    assertThat(rowsIn("log_index")).isEqualTo(1);
    assertThat(clients.committed(0)).isEqualTo(committed);
    assertThat(clients.read(0, IsolationLevel.READ_UNCOMMITTED)).isEqualTo(sent);
  }

  @Test
  void anOpenTransactionHoldsBackOnlyItsOwnPartitionsAndItsEndWakesALongPoll() throws Exception {
    var slow = clients.begin("slow");
    clients.send(slow, 0, "slow");
    var quick = clients.begin("quick");
    clients.send(quick, 0, "behind");
    clients.send(quick, 1, "free");
    quick.commitTransaction();

    assertThat(clients.committed(0)).isEmpty();
    assertThat(clients.committed(1)).containsExactly("free");
    try (var waiting = clients.consumer(0, IsolationLevel.READ_COMMITTED)) {
      assertThat(waiting.poll(Duration.ofMillis(100))).isEmpty();
      assertThat(waiting.offsetsForTimes(Map.of(new TopicPartition(topic.name(), 0), 0L)).values())
          .containsOnlyNulls();
    }

    KafkaSocket poller = broker.connect();
    poller.send(
        Wire.fetchRequest(topic, 1024, 0)
            .setIsolationLevel(IsolationLevel.READ_COMMITTED.id())
            .setMinBytes(1)
            .setMaxWaitMs(30_000),
        12);
    slow.abortTransaction();
    var woken = poller.receive(FetchResponseData.class).responses().get(0).partitions().get(0);
    assertThat(woken.lastStableOffset()).isEqualTo(4);
    assertThat(woken.abortedTransactions())
        .singleElement()
        .matches(abort -> abort.firstOffset() == 0);
    assertThat(clients.committed(0)).containsExactly("behind");
  }

  @Test
  void aNewProducerFencesTheOldOneAndAbortsItsTransaction() throws Exception {
    var zombie = clients.begin("same");
    clients.send(zombie, 0, "zombie");
    var heir = clients.begin("same");
    clients.send(heir, 0, "heir");

    assertThatThrownBy(zombie::commitTransaction).isInstanceOf(ProducerFencedException.class);
    heir.commitTransaction();
    assertThat(clients.committed(0)).containsExactly("heir");
  }

  @Test
  void aTransactionIsAbortedOnceItsTimeoutHasPassed() throws Exception {
    var late = clients.producer("late", 5_000);
    late.beginTransaction();
    clients.send(late, 0, "late");
    clock.advance(Duration.ofSeconds(5));
    broker.wal.transactions().abortOverdue();
    assertThat(offsets().lastStable()).isZero();

    clock.advance(Duration.ofMillis(1));
    broker.wal.transactions().abortOverdue();

    assertThat(offsets().lastStable()).isEqualTo(2);
    assertThatThrownBy(late::commitTransaction).isInstanceOf(ProducerFencedException.class);
    assertThat(clients.committed(0)).isEmpty();
  }

  @Test
  void aTimeoutAboveTheMaximumIsRefused() {
    assertThatThrownBy(() -> clients.producer("patient", 900_001))
        .hasMessageContaining("larger than the maximum");
  }

  @Test
  void retentionStopsAtAnOpenTransactionAndTakesAbortsWithTheirMarkers() throws Exception {
    broker.wal.topics().updateSettings(topic.id(), old -> Map.of("retention.bytes", "0"));
    broker.wal.database().useWrite(handle -> broker.wal.holds().release(handle, topic.id()));
    var producer = clients.begin("a");
    clients.send(producer, 0, "aborted");
    producer.abortTransaction();
    producer.beginTransaction();
    clients.send(producer, 0, "open");
    assertThat(rowsIn("log_aborts")).isEqualTo(1);

    broker.wal.upkeep().applyRetention();

    assertThat(offsets().logStart()).isEqualTo(2);
    assertThat(rowsIn("log_aborts")).isZero();
    producer.commitTransaction();
    assertThat(clients.committed(0)).containsExactly("open");
  }

  @Test
  void aTransactionOutlivesOneOfItsTopicsWhichIsThenPurged() throws Exception {
    Topic doomed = broker.newTopic(1);
    var producer = clients.begin("a");
    clients.send(producer, 0, "kept");
    producer.send(new ProducerRecord<>(doomed.name(), "lost")).get();
    broker.wal.topics().delete(doomed.id());
    broker.wal.database().useWrite(handle -> broker.wal.holds().release(handle, doomed.id()));
    broker.wal.upkeep().applyRetention();

    producer.commitTransaction();
    broker.wal.upkeep().applyRetention();

    assertThat(clients.committed(0)).containsExactly("kept");
    assertThat(count("SELECT COUNT(*) FROM topics WHERE topic_id = ?", doomed.id().toString()))
        .isZero();
  }

  @Test
  void adminClientsSeeTransactionsUntilTheirIdsExpire() throws Exception {
    String id = topic.name() + "-a";
    var partition = new TopicPartition(topic.name(), 1);
    var producer = clients.begin("a");
    clients.send(producer, 1, "open");
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + broker.port()))) {
      var ofTopic =
          new ListTransactionsOptions().filterOnTransactionalIdPattern(topic.name() + "-.*");
      assertThat(admin.listTransactions(ofTopic).all().get())
          .extracting(TransactionListing::transactionalId)
          .containsExactly(id);
      assertThat(admin.describeTransactions(List.of(id)).description(id).get().topicPartitions())
          .containsExactly(partition);
      assertThat(
              admin
                  .describeProducers(List.of(partition))
                  .partitionResult(partition)
                  .get()
                  .activeProducers())
          .extracting(ProducerState::currentTransactionStartOffset)
          .containsExactly(OptionalLong.of(0));
      for (String bad : List.of("(", "((a{1000}){1000}){1000}")) {
        var options = new ListTransactionsOptions().filterOnTransactionalIdPattern(bad);
        assertThatThrownBy(() -> admin.listTransactions(options).all().get())
            .hasRootCauseInstanceOf(InvalidRegularExpression.class);
      }

      clock.advance(Duration.ofDays(8));
      broker.wal.transactions().forgetIdle();
      producer.commitTransaction();
      clock.advance(Duration.ofDays(8));
      broker.wal.transactions().forgetIdle();

      assertThat(admin.listTransactions(ofTopic).all().get()).isEmpty();
    }
  }

  @Test
  void aDelayedEndTxnLeavesTheNextTransactionAlone() {
    var wire = new WireTransaction(broker.connect(), topic);
    ProducerEpoch first = wire.producer;
    assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);
    assertThat(wire.end(false, 5)).isEqualTo(Errors.NONE);
    assertThat(wire.endAs(first, false, 5).producerEpoch())
        .as("a retry")
        .isEqualTo(wire.producer.epoch());
    assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);

    assertThat(wire.endAs(first, false, 5).errorCode()).isEqualTo(Errors.PRODUCER_FENCED.code());

    assertThat(wire.describe().transactionState()).isEqualTo("Ongoing");
    assertThat(wire.end(true, 5)).isEqualTo(Errors.NONE);
    assertThat(clients.committed(0)).hasSize(1);
    wire.producer = first;
    assertThat(wire.produce(1, 12)).as("a delayed batch").isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(offsets().end()).isEqualTo(4);
  }

  @Test
  void olderVersionsGetTheErrorsThatTheyKnow() {
    var wire = new WireTransaction(broker.connect(), topic);
    assertThat(wire.end(true, 3)).isEqualTo(Errors.INVALID_TXN_STATE);
    assertThat(wire.produce(0, 10)).isEqualTo(Errors.INVALID_TXN_STATE);
    assertThat(wire.produce(0, 11)).isEqualTo(Errors.TRANSACTION_ABORTABLE);
    assertThat(wire.add(3)).isEqualTo(Errors.NONE);
    assertThat(wire.end(true, 3)).isEqualTo(Errors.NONE);
    assertThat(wire.end(true, 3)).as("a retry").isEqualTo(Errors.NONE);
    assertThat(wire.end(false, 3)).isEqualTo(Errors.INVALID_TXN_STATE);
    assertThat(offsets().end()).as("one marker").isEqualTo(1);

    wire.init(ProducerEpoch.NONE, 4);

    assertThat(wire.add(1)).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(wire.add(2)).isEqualTo(Errors.PRODUCER_FENCED);
    assertThat(wire.end(true, 1)).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(wire.end(true, 2)).isEqualTo(Errors.PRODUCER_FENCED);
    assertThat(wire.init(wire.producer, 3).errorCode())
        .isEqualTo(Errors.INVALID_PRODUCER_EPOCH.code());
    assertThat(wire.init(wire.producer, 4).errorCode()).isEqualTo(Errors.PRODUCER_FENCED.code());
  }

  @Test
  void aBatchCannotEnterTheTransactionOfAnotherId() {
    var owner = new WireTransaction(broker.connect(), topic);
    var other = new WireTransaction(broker.connect(), broker.newTopic(1));
    other.producer = owner.producer;
    assertThat(other.produce(0, 12)).isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
  }

  @Test
  void aProducerWhoseEpochsRunOutGetsANewId() {
    var wire = new WireTransaction(broker.connect(), topic);
    var last = new ProducerEpoch(wire.producer.producerId(), (short) (Short.MAX_VALUE - 1));
    broker
        .wal
        .database()
        .useWrite(
            handle ->
                handle.execute(
                    "UPDATE transactions SET epoch = ? WHERE producer_id = ?",
                    (int) last.epoch(),
                    last.producerId()));
    wire.producer = last;
    assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);

    assertThat(wire.end(true, 5)).isEqualTo(Errors.NONE);

    assertThat(wire.producer.producerId()).isNotEqualTo(last.producerId());
    assertThat(wire.producer.epoch()).isZero();
    assertThat(wire.endAs(last, true, 5).producerId())
        .as("a retry")
        .isEqualTo(wire.producer.producerId());
    assertThat(wire.produce(0, 12)).isEqualTo(Errors.NONE);
    assertThat(wire.end(false, 5)).isEqualTo(Errors.NONE);
    assertThat(clients.committed(0)).hasSize(1);
  }

  private Offsets offsets() {
    return broker.wal.reader().currentOffsets(topic.id()).get(0);
  }

  private int rowsIn(String table) {
    return count(
        "SELECT COUNT(*) FROM " + table + " WHERE partition_key = ?",
        broker.wal.topics().keyOf(topic.partition(0)));
  }

  private int count(String sql, Object value) {
    return broker.wal.database().read(handle -> handle.select(sql, value).mapTo(int.class).one());
  }
}
