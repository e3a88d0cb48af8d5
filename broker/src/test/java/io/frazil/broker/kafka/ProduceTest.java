package io.frazil.broker.kafka;

import static io.frazil.broker.kafka.Wire.batch;
import static io.frazil.broker.kafka.Wire.batchAt;
import static io.frazil.broker.kafka.Wire.batchOfBytes;
import static io.frazil.broker.kafka.Wire.error;
import static io.frazil.broker.kafka.Wire.fetch;
import static io.frazil.broker.kafka.Wire.listOffset;
import static io.frazil.broker.kafka.Wire.offsetsIn;
import static io.frazil.broker.kafka.Wire.produce;
import static io.frazil.broker.kafka.Wire.produceRequest;
import static io.frazil.broker.kafka.Wire.produced;
import static io.frazil.broker.kafka.WireBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProduceTest {
  @TempDir private static Path dataDir;
  private static WireBroker broker;

  private final KafkaSocket client = broker.connect();

  @BeforeAll
  static void start() {
    broker = new WireBroker(dataDir, Map.of("num.network.threads", "1"));
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  private final Topic topic = broker.newTopic(2);

  @Test
  void aWrongChecksumFailsOnlyItsPartition() {
    MemoryRecords corrupt = batch(3);
    corrupt.buffer().put(corrupt.sizeInBytes() - 2, (byte) '?');

    client.send(produceRequest(topic, corrupt, batch(1)), Wire.PRODUCE);

    List<PartitionProduceResponse> replies = produced(client);
    assertThat(replies)
        .extracting(Wire::error)
        .containsExactly(Errors.CORRUPT_MESSAGE, Errors.NONE);
    assertThat(replies.get(0).errorMessage()).contains("checksum");
    assertThat(produce(client, topic, batch(1)).baseOffset()).isZero();
  }

  @Test
  void aBatchThatInflatesPastTheLimitIsRefusedWhileOthersCarryOn() {
    SimpleRecord[] zeros = new SimpleRecord[33];
    Arrays.fill(zeros, new SimpleRecord(new byte[1 << 20]));
    MemoryRecords bomb = MemoryRecords.withRecords(Compression.zstd().build(), zeros);

    client.send(produceRequest(topic, bomb, bomb), Wire.PRODUCE);

    assertThat(produce(broker.connect(), topic, batch(1)).baseOffset()).isZero();
    assertThat(produced(client)).extracting(Wire::error).containsOnly(Errors.MESSAGE_TOO_LARGE);
  }

  @Test
  void refusesWhatKafkaRefuses() {
    assertRefused(produceRequest(topic, batchOfBytes(1_100_000)), 12, Errors.MESSAGE_TOO_LARGE);
    assertRefused(produceRequest(topic, (MemoryRecords) null), 12, Errors.INVALID_RECORD);
    assertRefused(produceRequest(topic, MemoryRecords.EMPTY), 12, Errors.INVALID_RECORD);
    assertRefused(
        produceRequest(topic, batch(1)).setAcks((short) 2), 12, Errors.INVALID_REQUIRED_ACKS);
    var zstd = MemoryRecords.withRecords(Compression.zstd().build(), Wire.records(1));
    assertRefused(produceRequest(topic, zstd), 6, Errors.UNSUPPORTED_COMPRESSION_TYPE);
    assertThat(offsetsIn(fetch(client, topic, 0))).isEmpty();
  }

  @Test
  void aDeletedTopicTakesNothingByNameOrById() {
    broker.wal.topics().delete(topic.id());
    assertRefused(produceRequest(topic, batch(1)), 12, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertRefused(produceRequest(topic, batch(1)), 13, Errors.UNKNOWN_TOPIC_ID);
  }

  @Test
  void aBatchOfAnUnknownTransactionIsRefusedWithTheReason() {
    var records =
        MemoryRecords.withTransactionalRecords(Compression.NONE, 7, (short) 0, 0, Wire.records(1));
    client.send(produceRequest(topic, records).setTransactionalId("t"), Wire.PRODUCE);
    assertThat(produced(client).get(0).errorMessage())
        .contains("does not have this transactional id");
  }

  @Test
  void acksZeroIsStoredAndAnErrorClosesTheConnection() {
    client.send(produceRequest(topic, batch(2)).setAcks((short) 0), Wire.PRODUCE);
    assertThat(offsetsIn(fetch(client, topic, 0))).containsExactly(0L, 1L);

    client.send(produceRequest(topic, MemoryRecords.EMPTY).setAcks((short) 0), Wire.PRODUCE);
    assertThat(client.isClosedByBroker()).isTrue();
  }

  @Test
  void aHeaderWithoutItsMaxTimestampGetsThatOfItsRecords() {
    MemoryRecords records = batchAt(4000, 6000);
    records.batches().forEach(batch -> batch.setMaxTimestamp(TimestampType.CREATE_TIME, -1));
    produce(client, topic, records);

    assertThat(listOffset(client, topic, 5000, 11).offset()).isEqualTo(1);
    assertThat(listOffset(client, topic, ListOffsetsRequest.MAX_TIMESTAMP, 11).timestamp())
        .isEqualTo(6000);
    assertThat(offsetsIn(fetch(client, topic, 0))).containsExactly(0L, 1L);
  }

  @Test
  void aBatchSentAgainThroughAnotherConnectionIsStoredOnce() {
    for (int i = 0; i < 5; i++) {
      client.send(produceRequest(topic, idempotent(2 * i)), Wire.PRODUCE);
    }
    assertThat(produced(client).get(0).baseOffset()).isZero();

    assertThat(produce(broker.connect(), topic, idempotent(2)).baseOffset()).isEqualTo(2);
    for (int i = 1; i < 5; i++) {
      assertThat(produced(client).get(0).baseOffset()).isEqualTo(2L * i);
    }
    assertThat(offsetsIn(fetch(client, topic, 0))).hasSize(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedFirstUploadLeavesNoGapAndNoReordering(boolean isIdempotent) {
    MemoryRecords first = isIdempotent ? idempotent(0) : batch(2);
    MemoryRecords second = isIdempotent ? idempotent(2) : batch(2);
    var upload = broker.doomNextUpload();
    client.send(produceRequest(topic, first), Wire.PRODUCE);
    upload.begun().join();
    client.send(produceRequest(topic, second), Wire.PRODUCE);
    eventually(() -> broker.gauge("queued.bytes") > 2048);
    // By the time that the one network thread has answered this, it has handed the batch on.
    listOffset(broker.connect(), topic, -1, 11);
    upload.fail().complete(null);

    assertThat(error(produced(client).get(0)).exception()).isInstanceOf(RetriableException.class);
    assertThat(error(produced(client).get(0)).exception()).isInstanceOf(RetriableException.class);
    assertThat(produce(client, topic, first).baseOffset()).isZero();
    assertThat(produce(client, topic, second).baseOffset()).isEqualTo(2);
  }

  @Test
  void anUnknownProducerIsToldWhereTheLogStarts() {
    PartitionProduceResponse reply = produce(client, topic, idempotent(6));
    assertThat(error(reply)).isEqualTo(Errors.UNKNOWN_PRODUCER_ID);
    assertThat(reply.logStartOffset()).isZero();
  }

  private void assertRefused(ProduceRequestData request, int version, Errors expected) {
    client.send(request, version);
    assertThat(error(produced(client).get(0))).isEqualTo(expected);
  }

  private static MemoryRecords idempotent(int sequence) {
    return MemoryRecords.withIdempotentRecords(
        Compression.NONE, 7, (short) 0, sequence, Wire.records(2));
  }
}
