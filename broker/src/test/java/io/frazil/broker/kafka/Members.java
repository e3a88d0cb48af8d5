package io.frazil.broker.kafka;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Java consumers of one group, all polled by the test's thread. */
final class Members implements AutoCloseable {
  /** Broker settings under which groups settle quickly. */
  static final Map<String, String> QUICK =
      Map.of(
          "table.enable", "false",
          "group.initial.rebalance.delay.ms", "0",
          "group.streams.initial.rebalance.delay.ms", "0",
          "group.streams.assignment.interval.ms", "0",
          "group.consumer.assignment.interval.ms", "0",
          "group.consumer.heartbeat.interval.ms", "50",
          "group.consumer.min.heartbeat.interval.ms", "50");

  final List<String> received = new ArrayList<>();
  private final List<KafkaConsumer<String, String>> consumers = new ArrayList<>();
  private final Map<String, Object> settings = new HashMap<>();

  Members(String bootstrapServers, String group, String protocol) {
    settings.putAll(
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "group.id",
            group,
            "group.protocol",
            protocol,
            "client.id",
            group,
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            "false",
            "fetch.max.wait.ms",
            "20",
            "enable.metrics.push",
            "false"));
    if (protocol.equals("classic")) {
      settings.put("heartbeat.interval.ms", "50");
      // In this protocol it is the leader who must notice new partitions.
      settings.put("metadata.max.age.ms", "200");
    }
  }

  KafkaConsumer<String, String> add(Map<String, String> overrides) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("client.id", all.get("group.id") + "-" + consumers.size());
    all.putAll(overrides);
    var consumer = new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    consumers.add(consumer);
    return consumer;
  }

  KafkaConsumer<String, String> join(String topic) {
    KafkaConsumer<String, String> consumer = add(Map.of());
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  void leave(KafkaConsumer<String, String> consumer) {
    consumers.remove(consumer);
    consumer.close();
  }

  void pollUntil(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              for (var consumer : consumers) {
                consumer
                    .poll(Duration.ofMillis(10))
                    .forEach(record -> received.add(record.value()));
              }
              return condition.call();
            });
  }

  /** Until the members, in the order in which they were added, have this many partitions. */
  void pollUntilShares(Integer... shares) {
    pollUntil(
        () ->
            consumers.stream()
                .map(member -> member.assignment().size())
                .toList()
                .equals(List.of(shares)));
  }

  @Override
  public void close() {
    consumers.forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ofSeconds(2))));
  }

  /** Sends each value to partition 0. */
  static void send(String bootstrapServers, String topic, String... values) {
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", bootstrapServers),
            new StringSerializer(),
            new StringSerializer())) {
      Stream.of(values)
          .forEach(value -> producer.send(new ProducerRecord<>(topic, 0, null, value)));
    }
  }
}
