package io.frazil.broker.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.testkit.Checkout;
import io.frazil.testkit.ChildProcess;
import io.frazil.testkit.FrazilProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Unchanged Kafka clients at their default settings. Each call returns once all is acknowledged.
 */
enum Producers {
  JAVA {
    @Override
    void send(FrazilProcess broker, String topic, List<String> values) throws Exception {
      sendRecords(
          broker,
          values.stream()
              .map(value -> new ProducerRecord<byte[], byte[]>(topic, value.getBytes(UTF_8)))
              .toList());
    }
  },

  KCAT {
    @Override
    void send(FrazilProcess broker, String topic, List<String> values) throws IOException {
      Path directory = Checkout.newWorkDirectory("kcat");
      Path lines = Files.write(directory.resolve("values"), values);
      ChildProcess.run(
          new ProcessBuilder("kcat", "-P", "-b", broker.bootstrapServers(), "-t", topic)
              .redirectInput(lines.toFile()),
          directory.resolve("kcat.log"));
    }
  };

  /** Sends each value, a line of text, as one record. */
  abstract void send(FrazilProcess broker, String topic, List<String> values) throws Exception;

  static void sendRecords(FrazilProcess broker, List<ProducerRecord<byte[], byte[]>> records)
      throws Exception {
    Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (var acknowledgement : records.stream().map(producer::send).toList()) {
        acknowledgement.get();
      }
    }
  }
}
