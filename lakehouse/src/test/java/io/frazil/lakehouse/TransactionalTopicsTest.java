package io.frazil.lakehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.Claim;
import io.frazil.wal.transaction.ProducerEpoch;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables take committed records only. */
class TransactionalTopicsTest extends SiteTest {
  /** A producer in protocol version 2. */
  private final class Writer {
    private final Node node;
    private final Topic topic;
    private final String id;
    private final Map<Integer, Integer> sequences = new HashMap<>();
    private ProducerEpoch producer;

    Writer(Node node, Topic topic, String id) {
      this.node = node;
      this.topic = topic;
      this.id = id;
      producer = node.wal.transactions().init(id, 900_000, ProducerEpoch.NONE);
    }

    Writer send(int partition, String... values) {
      SimpleRecord[] records =
          Arrays.stream(values)
              .map(value -> new SimpleRecord(site.clock.millis(), value.getBytes(UTF_8)))
              .toArray(SimpleRecord[]::new);
      int sequence = sequences.merge(partition, values.length, Integer::sum) - values.length;
      var batch =
          MemoryRecords.withTransactionalRecords(
              Compression.NONE, producer.producerId(), producer.epoch(), sequence, records);
      node.wal
          .writer()
          .newStream()
          .append(topic.partition(partition), batch.buffer(), Optional.of(new Claim(id, true)))
          .join();
      return this;
    }

    void end(boolean commit) {
      producer = node.wal.transactions().end(id, producer, commit, true);
      sequences.clear();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void abortedRecordsReachNeitherTableAndAnOpenTransactionHoldsBackItsOwnPartitions(
      boolean postgres) {
    if (postgres) {
      site.usePostgres();
    }
    Node node = site.start(1);
    Topic topic = node.wal.topics().create("t", 2, Map.of());
    var doomed = new Writer(node, topic, "doomed").send(0, numbered(1)).send(0, BROKEN);
    new Writer(node, topic, "good")
        .send(0, numbered(2))
        .send(0, BROKEN)
        .send(1, numbered(3))
        .end(true);
    node.run();
    assertRows("t", 3);
    assertThat(node.status("t").lag()).isEqualTo(5);

    doomed.end(false);
    doomed.send(0, numbered(4)).end(true);
    node.run();

    assertRows("t", 2, 3, 4);
    assertDeadLetters("t", 3L);
    assertThat(node.status("t").lag()).isZero();
  }

  @Test
  void aBrokerThatReadsMergedSegmentsSkipsTheSameRecords() {
    site.settings.put("wal.merge.delay.ms", "0");
    Node node = site.start(1);
    var writer = new Writer(node, node.topic("t"), "a");
    for (int n = 1; n <= 4; n++) {
      writer.send(0, numbered(n)).end(n % 2 == 0);
    }
    node.wal.upkeep().merge();

    restart(node).run();

    assertRows("t", 2, 4);
  }

  @Test
  void abortedTransactionsAloneWaitForRowsAndCountAsNoLag() {
    Node node = site.start(1);
    node.commit("t", numbered(1));
    Topic topic = node.topic("t");
    var writer = new Writer(node, topic, "a");
    for (int i = 0; i < 3; i++) {
      writer.send(0, numbered(0)).end(false);
      node.run();
      assertThat(node.status("t").lag()).isZero();
    }
    assertThat(site.snapshots("t")).isEqualTo(1);

    node.commit("t", numbered(2));
    assertRows("t", 1, 2);
    assertThat(site.snapshots("t")).isEqualTo(2);

    writer.send(0, numbered(0)).end(false);
    node.run();
    assertThat(node.hold(topic)).contains(8L);
    site.clock.advance(Duration.ofMinutes(10));
    node.run();
    assertThat(node.hold(topic)).contains(10L);
    assertRows("t", 1, 2);
  }

  @Test
  void aDeletedTopicWaitsForItsOpenTransaction() {
    Node node = site.start(1);
    Topic topic = node.topic("t");
    var writer = new Writer(node, topic, "a").send(0, numbered(1));
    node.wal.topics().delete(topic.id());
    node.run();
    assertThat(node.hold(topic)).contains(0L);

    writer.end(true);
    node.run();

    assertRows("t", 1);
    assertThat(node.hold(topic)).isEmpty();
  }
}
