package io.frazil.broker.kafka;

import static io.frazil.broker.kafka.Wire.batch;
import static io.frazil.broker.kafka.Wire.batchOfBytes;
import static io.frazil.broker.kafka.Wire.fetchRequest;
import static io.frazil.broker.kafka.Wire.fetched;
import static io.frazil.broker.kafka.Wire.produce;
import static io.frazil.broker.kafka.WireBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FetchMemoryTest {
  private static final int LARGE = 1_000_000;

  private WireBroker broker;
  private KafkaSocket producer;
  private Topic topic;

  @BeforeEach
  void start(@TempDir Path dataDir) {
    broker =
        new WireBroker(
            dataDir, Map.of("fetch.max.bytes", "100000", "wal.cache.tail.bytes", "1500000"));
    producer = broker.connect();
    topic = broker.newTopic(2);
  }

  @AfterEach
  void stop() {
    broker.close();
  }

  @Test
  void aWaitingFetchDoesNotKeepAliveTheObjectThatItsBatchCameIn() {
    produce(producer, topic, batch(1));
    var object =
        new WeakReference<>(
            broker.wal.reader().read(topic.partition(0), 0, 1, LARGE, true).join().get(0).array());
    KafkaSocket consumer = longPoll();
    eventually(() -> broker.gauge("fetch.bytes") > 0);

    Topic busy = broker.newTopic(1);
    produce(producer, busy, batchOfBytes(LARGE));
    produce(producer, busy, batchOfBytes(LARGE));
    System.gc();
    assertThat(object.refersTo(null)).as("the evicted object is gone").isTrue();

    produce(producer, topic, batchOfBytes(LARGE));
    assertThat(Wire.offsetsIn(fetched(consumer).get(0))).containsExactly(0L);
  }

  @Test
  void fetchesWaitTheirTurnOnceFirstBatchesFillTheMemory() {
    produce(producer, topic, batchOfBytes(LARGE));
    List<KafkaSocket> consumers = Stream.generate(this::longPoll).limit(90).toList();
    eventually(
        () -> broker.gauge("fetch.waiting") >= 20 || broker.gauge("fetch.bytes") > 80L * LARGE);
    assertThat(broker.gauge("fetch.bytes")).isLessThan(70L * LARGE);

    produce(producer, topic, batch(1));
    for (KafkaSocket consumer : consumers) {
      assertThat(Wire.offsetsIn(fetched(consumer).get(0))).containsExactly(0L);
    }
  }

  private KafkaSocket longPoll() {
    KafkaSocket consumer = broker.connect();
    consumer.send(
        fetchRequest(topic, LARGE, 0).setMinBytes(2 * LARGE).setMaxWaitMs(30_000), Wire.FETCH);
    return consumer;
  }
}
