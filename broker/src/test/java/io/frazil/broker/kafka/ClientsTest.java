package io.frazil.broker.kafka;

import static io.frazil.broker.kafka.Wire.batch;
import static io.frazil.broker.kafka.Wire.fetch;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.ChildProcess;
import io.frazil.testkit.KafkaSocket;
import io.frazil.wal.topic.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unchanged clients against a whole broker, with little request memory, so that it pushes back. */
class ClientsTest {
  private static final List<String> VALUES =
      IntStream.range(0, 2000).mapToObj(i -> i + " " + "padding ".repeat(20)).toList();

  @TempDir private static Path dataDir;
  private static Broker broker;

  @BeforeAll
  static void start() {
    broker =
        LocalBrokers.start(
            dataDir, Map.of("table.enable", "false", "queued.max.request.bytes", "32768"));
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({"all, none", "all, gzip", "all, zstd", "1, snappy", "0, lz4"})
  void whatAProducerSendsAConsumerReadsInOrder(String acks, String codec) {
    String topic = "java-" + codec;
    try (var producer = producer(Map.of("acks", acks, "compression.type", codec))) {
      VALUES.forEach(value -> producer.send(new ProducerRecord<>(topic, value)));
    }

    assertThat(consume(topic, VALUES.size(), Map.of())).isEqualTo(VALUES);
    assertThat(storedCodecs(topic)).containsOnly(codec);
  }

  @Test
  void theFirstSendToANewTopicSucceedsWithRetriesOff() throws Exception {
    try (var producer = producer(Map.of("retries", "0", "enable.idempotence", "false"))) {
      assertThat(producer.send(new ProducerRecord<>("fresh", "one")).get().offset()).isZero();
    }
    var withGroupId =
        Map.of("group.id", "g", "enable.auto.commit", "false", "isolation.level", "read_committed");
    assertThat(consume("fresh", 1, withGroupId)).containsExactly("one");
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
  void librdkafkaCompressesAndReadsBack(String codec, @TempDir Path scratch) throws Exception {
    String topic = "kcat-" + codec;
    Path input = Files.write(scratch.resolve("input"), VALUES);
    Path output = scratch.resolve("output");

    kcat(
        scratch.resolve("log"),
        "-P",
        "-t",
        topic,
        "-z",
        codec,
        "-X",
        "enable.idempotence=true",
        "-l",
        input.toString());
    kcat(
        output,
        "-C",
        "-t",
        topic,
        "-e",
        "-q",
        "-X",
        "check.crcs=true",
        "-X",
        "fetch.wait.max.ms=10");

    assertThat(storedCodecs(topic)).containsOnly(codec);
    assertThat(Files.readAllLines(output)).isEqualTo(VALUES);
  }

  private static void kcat(Path output, String... arguments) {
    var command = new ArrayList<>(List.of("kcat", "-b", broker.bootstrapServers()));
    command.addAll(List.of(arguments));
    ChildProcess.run(new ProcessBuilder(command), output);
  }

  private static List<String> storedCodecs(String name) {
    try (var socket = new KafkaSocket(Utils.getPort(broker.bootstrapServers()))) {
      var stored = fetch(socket, new Topic(Uuid.ZERO_UUID, name, 1, Map.of(), false), 0);
      List<String> codecs = new ArrayList<>();
      ((MemoryRecords) stored.records())
          .batches()
          .forEach(batch -> codecs.add(batch.compressionType().name));
      return codecs;
    }
  }

  private static List<String> consume(String topic, int count, Map<String, String> settings) {
    List<String> values = new ArrayList<>();
    try (var consumer = consumer(settings)) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      consumer.seekToBeginning(consumer.assignment());
      while (values.size() < count) {
        var records = consumer.poll(Duration.ofSeconds(60));
        assertThat(records).as("records after %d", values.size()).isNotEmpty();
        records.forEach(record -> values.add(record.value()));
      }
    }
    return values;
  }

  private static KafkaProducer<String, String> producer(Map<String, String> settings) {
    return new KafkaProducer<>(connected(settings), new StringSerializer(), new StringSerializer());
  }

  private static KafkaConsumer<String, String> consumer(Map<String, String> settings) {
    Map<String, Object> all = connected(settings);
    all.put("fetch.max.wait.ms", "20");
    return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
  }

  private static Map<String, Object> connected(Map<String, String> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", broker.bootstrapServers());
    return all;
  }
}
