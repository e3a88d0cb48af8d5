package io.frazil.broker.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.FrazilProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Idempotent producers that send orders without a break and never give one up. */
final class OrderTraffic implements AutoCloseable {
  static final String TOPIC = "orders";
  static final int PARTITIONS = 4;

  private static final List<String> CODECS = List.of("none", "lz4", "zstd");
  private static final int MAX_UNACKNOWLEDGED = 300;
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** Where a broker said that an order is. */
  record Acknowledged(int partition, long offset, Order order) {}

  private final String bootstrapServers;
  private final Queue<Acknowledged> acknowledged = new ConcurrentLinkedQueue<>();
  private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
  private final List<CompletableFuture<Integer>> sentCounts = new ArrayList<>();
  private volatile boolean stopping;

  OrderTraffic(List<FrazilProcess> brokers, long seed) throws Exception {
    bootstrapServers = brokers.stream().map(FrazilProcess::bootstrapServers).collect(joining(","));
    try (Admin admin =
        Admin.create(Map.<String, Object>of("bootstrap.servers", bootstrapServers))) {
      admin.createTopics(List.of(new NewTopic(TOPIC, PARTITIONS, (short) 1))).all().get();
    }
    for (int i = 0; i < CODECS.size(); i++) {
      int producer = i;
      sentCounts.add(
          CompletableFuture.supplyAsync(
              () -> produce(producer, new Random(seed + producer)),
              work -> new Thread(work).start()));
    }
  }

  String bootstrapServers() {
    return bootstrapServers;
  }

  int acknowledgedCount() {
    assertThat(failures).isEmpty();
    return acknowledged.size();
  }

  /** Stops sending, and waits until every order is acknowledged. */
  List<Acknowledged> finish() {
    close();
    int sent = sentCounts.stream().mapToInt(CompletableFuture::join).sum();
    assertThat(acknowledgedCount()).as("acknowledged orders").isEqualTo(sent);
    return List.copyOf(acknowledged);
  }

  @Override
  public void close() {
    stopping = true;
  }

  private int produce(int id, Random random) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "enable.idempotence",
            true,
            "compression.type",
            CODECS.get(id),
            "delivery.timeout.ms",
            Integer.MAX_VALUE,
            "max.block.ms",
            PATIENCE.toMillis(),
            "reconnect.backoff.max.ms",
            200,
            "retry.backoff.max.ms",
            200);
    var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    Semaphore window = new Semaphore(MAX_UNACKNOWLEDGED);
    int sent = 0;
    try {
      while (!stopping) {
        if (window.tryAcquire()) {
          send(producer, Order.random(id, sent++, random), window);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(4));
      }
    } finally {
      producer.close(PATIENCE);
    }
    return sent;
  }

  private void send(KafkaProducer<String, String> producer, Order order, Semaphore window) {
    var unused =
        producer.send(
            new ProducerRecord<>(TOPIC, order.key(), order.json()),
            (metadata, failure) -> {
              if (failure == null) {
                acknowledged.add(new Acknowledged(metadata.partition(), metadata.offset(), order));
              } else {
                failures.add(failure);
              }
              window.release();
            });
  }
}
