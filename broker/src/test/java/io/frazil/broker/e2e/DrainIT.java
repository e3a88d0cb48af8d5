package io.frazil.broker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.S3Server;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/**
 * SIGTERM under load. The producers never retry, so an acknowledgement that the broker owed and did
 * not send shows as a record in the log of which its producer was never told.
 */
class DrainIT {
  private static final TopicPartition PARTITION = new TopicPartition("events", 0);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Map<Long, String> acknowledged = new ConcurrentHashMap<>();
  private volatile boolean stopped;

  @Test
  void everyRecordThatReachesTheLogIsAcknowledged() {
    var settings = new HashMap<>(Deployments.onS3(S3Server.shared().endpoint()));
    // Requests then wait up to a second for their upload, so the signal finds many unanswered.
    settings.put("wal.puts.per.second", "1");
    try (FrazilProcess broker = Deployments.launch(settings).awaitReady()) {
      var producers =
          IntStream.range(0, 4)
              .mapToObj(
                  id ->
                      CompletableFuture.runAsync(
                          () -> produce(broker, id), work -> new Thread(work).start()))
              .toList();
      try {
        await("load").atMost(PATIENCE).until(() -> acknowledged.size() > 1_000);
        Duration intoTheNextUpload = Duration.ofMillis(300);
        LockSupport.parkNanos(intoTheNextUpload.toNanos());
        int beforeTheSignal = acknowledged.size();
        broker.process().stop();
        await("answers from the draining broker")
            .until(() -> acknowledged.size() > beforeTheSignal);
      } finally {
        stopped = true;
        producers.forEach(CompletableFuture::join);
      }
      assertThat(broker.process().log()).contains("Stopped").doesNotContain("did not finish");

      broker.relaunch();
      Map<Long, String> log = readLog(broker.awaitReady());
      assertThat(log.size()).as("records in the log").isEqualTo(acknowledged.size());
      assertThat(log).isEqualTo(acknowledged);
    }
  }

  private void produce(FrazilProcess broker, int id) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            broker.bootstrapServers(),
            "enable.idempotence",
            false,
            "max.block.ms",
            1000,
            "retries",
            0,
            "linger.ms",
            100,
            "max.in.flight.requests.per.connection",
            100);
    var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    for (int number = 0; !stopped; number++) {
      String value = "{\"producer\": %d, \"number\": %d}".formatted(id, number);
      var unused =
          producer.send(
              new ProducerRecord<>(PARTITION.topic(), value),
              (metadata, failure) -> {
                if (failure == null) {
                  acknowledged.put(metadata.offset(), value);
                }
              });
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
    producer.close(Duration.ofSeconds(1));
  }

  private static Map<Long, String> readLog(FrazilProcess broker) {
    Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
    var log = new HashMap<Long, String>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(PARTITION));
      consumer.seek(PARTITION, 0);
      long end = consumer.endOffsets(List.of(PARTITION)).get(PARTITION);
      await("the end of the log")
          .atMost(PATIENCE)
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(r -> log.put(r.offset(), r.value()));
                return consumer.position(PARTITION) >= end;
              });
    }
    return log;
  }
}
