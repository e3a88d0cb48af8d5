package io.frazil.broker.kafka;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Real Java clients of one topic, with text for values. Closing it closes them all. */
public final class TransactionClients implements AutoCloseable {
  private final String bootstrap;
  private final String topic;
  private final int fetchBytes;
  private final List<KafkaProducer<String, String>> producers = new ArrayList<>();

  /** A few batches go into a fetch, so that fetches start and end inside transactions. */
  public TransactionClients(String bootstrap, String topic) {
    this(bootstrap, topic, 300);
  }

  public TransactionClients(String bootstrap, String topic, int fetchBytes) {
    this.fetchBytes = fetchBytes;
    this.bootstrap = bootstrap;
    this.topic = topic;
  }

  /** A producer that has its id. */
  public KafkaProducer<String, String> producer(String id, int timeoutMs) {
    var producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                bootstrap,
                "transactional.id",
                topic + "-" + id,
                "transaction.timeout.ms",
                timeoutMs,
                "linger.ms",
                0,
                "retry.backoff.ms",
                5),
            new StringSerializer(),
            new StringSerializer());
    producers.add(producer);
    producer.initTransactions();
    return producer;
  }

  /** A producer that has begun a transaction. */
  public KafkaProducer<String, String> begin(String id) {
    var producer = producer(id, 60_000);
    producer.beginTransaction();
    return producer;
  }

  /** Returns once the record is in the log. */
  public void send(KafkaProducer<String, String> producer, int partition, String value)
      throws Exception {
    producer.send(new ProducerRecord<>(topic, partition, null, value)).get();
  }

  public KafkaConsumer<String, String> consumer(int partition, IsolationLevel isolation) {
    var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                bootstrap,
                "isolation.level",
                isolation.toString(),
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                5,
                "max.partition.fetch.bytes",
                fetchBytes),
            new StringDeserializer(),
            new StringDeserializer());
    consumer.assign(List.of(new TopicPartition(topic, partition)));
    return consumer;
  }

  /** All that a new consumer sees of a partition. */
  public List<String> read(int partition, IsolationLevel isolation) {
    var only = new TopicPartition(topic, partition);
    List<String> values = new ArrayList<>();
    try (var consumer = consumer(partition, isolation)) {
      long end = Objects.requireNonNull(consumer.endOffsets(List.of(only)).get(only));
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(10)).forEach(record -> values.add(record.value()));
                return consumer.position(only) >= end;
              });
    }
    return values;
  }

  public List<String> committed(int partition) {
    return read(partition, IsolationLevel.READ_COMMITTED);
  }

  @Override
  public void close() {
    producers.forEach(producer -> producer.close(Duration.ZERO));
  }
}
