package io.frazil.broker.kafka;

import static io.frazil.broker.kafka.GroupWire.committed;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import io.frazil.wal.transaction.ProducerEpoch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Offsets that are sent to a transaction. */
class TransactionalOffsetsTest {
  @TempDir private static Path dataDir;
  private static WireBroker broker;

  private final KafkaSocket client = broker.connect();
  private final Topic topic = broker.newTopic(1);
  private final String group = topic.name();
  private final WireTransaction transaction = new WireTransaction(client, topic);

  @BeforeAll
  static void start() {
    broker = new WireBroker(dataDir, Members.QUICK);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({"1, classic", "2, classic", "1, consumer", "2, consumer"})
  void aConsumersOffsetsStandOrFallWithTheTransaction(
      String version, String protocol, @TempDir Path ownDir) throws Exception {
    Map<String, String> settings = new HashMap<>(Members.QUICK);
    settings.put("transaction.version", version);
    var input = new TopicPartition("input", 0);
    try (var whole = LocalBrokers.start(ownDir, settings);
        var members = new Members(whole.bootstrapServers(), group, protocol);
        var clients = new TransactionClients(whole.bootstrapServers(), "output")) {
      Members.send(whole.bootstrapServers(), input.topic(), "a");
      var consumer = members.join(input.topic());
      members.pollUntil(() -> members.received.contains("a"));
      var producer = clients.producer("copier", 60_000);

      for (int offset = 1; offset <= 4; offset++) {
        producer.beginTransaction();
        clients.send(producer, 0, "copy " + offset);
        producer.sendOffsetsToTransaction(
            Map.of(input, new OffsetAndMetadata(offset, "noted")), consumer.groupMetadata());
        if (offset % 2 == 1) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }

      assertThat(consumer.committed(Set.of(input)))
          .containsEntry(input, new OffsetAndMetadata(3, "noted"));
      assertThat(clients.committed(0)).containsExactly("copy 1", "copy 3");
    }
  }

  @Test
  void inVersion1TheGroupMustHaveBeenAddedToTheOpenTransaction() {
    assertThat(transaction.commitOffset(client, group, 1, 3)).isEqualTo(Errors.INVALID_TXN_STATE);
    transaction.addOffsets(group, 3);
    transaction.end(false, 3);

    assertThat(transaction.commitOffset(client, group, 1, 4))
        .isEqualTo(Errors.TRANSACTION_ABORTABLE);
    assertThat(committed(client, group, topic)).isEqualTo("-1");
  }

  @Test
  void aSuccessorAbortsTheOffsetsOfTheProducerThatItFences() {
    transaction.commitOffset(client, group, 1, 5);

    transaction.init(ProducerEpoch.NONE, 5);

    assertThat(committed(client, group, topic)).isEqualTo("-1");
    assertThat(transaction.addOffsets(group, 1)).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(transaction.addOffsets(group, 2)).isEqualTo(Errors.PRODUCER_FENCED);
  }

  @Test
  void offsetsWithoutAProducerAreNotTakenForCommittedOnes() {
    transaction.producer = ProducerEpoch.NONE;

    assertThat(transaction.commitOffset(client, group, 1, 5))
        .isEqualTo(Errors.INVALID_PRODUCER_ID_MAPPING);
    assertThat(committed(client, group, topic)).isEqualTo("-1");
  }

  @Test
  void aWriteOrAMarkerOfUnknownOutcomeIsAppliedOnce() {
    GroupWire.commit(client, group, topic, 1);
    broker.database.loseNextReply();
    assertThat(transaction.commitOffset(client, group, 2, 5)).isEqualTo(Errors.NOT_COORDINATOR);
    assertThat(committed(client, group, topic)).isEqualTo("UNSTABLE_OFFSET_COMMIT");
    transaction.end(true, 5);

    broker.database.loseNextReply();
    assertThat(committed(client, group, topic)).contains("COORDINATOR");

    transaction.commitOffset(client, group, 3, 5);
    transaction.end(false, 5);
    assertThat(committed(client, group, topic)).isEqualTo("2");
  }

  @Test
  void markersAreAppliedThoughNoClientAsks() {
    transaction.addOffsets(group, 4);
    transaction.end(true, 4);

    broker.groups.runOnce();

    assertThat(broker.database.read(broker.wal.transactions().shards()::withMarkers)).isEmpty();
  }
}
