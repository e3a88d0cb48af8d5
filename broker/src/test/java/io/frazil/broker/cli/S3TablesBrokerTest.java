package io.frazil.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.aws.FakeAws;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of a broker on S3 Tables. */
class S3TablesBrokerTest {
  @Test
  void describesMaintenanceAndTheDefaultInterval(@TempDir Path directory) throws Exception {
    try (FakeAws aws = FakeAws.withS3Tables();
        Broker broker = start(aws, directory, "pulsar_public_default")) {
      aws.iam().attach(aws.shippedPolicy().without("s3tables:PutTableMaintenanceConfiguration"));
      Map<String, Object> client = Map.of("bootstrap.servers", broker.bootstrapServers());
      try (var producer =
              new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
          Admin admin = Admin.create(client)) {
        producer.send(new ProducerRecord<>("kafkatopic1", "{\"id\":1}")).get();
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, "kafkatopic1");
        var settings = admin.describeConfigs(List.of(topic)).all().get().get(topic);
        assertThat(settings.get("table.commit.interval.ms").value()).isEqualTo("30000");
      }

      String url = broker.httpUrl().toString();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(Cli.run("table", "describe", "kafkatopic1", "--url", url).out())
                      .containsPattern("State +running")
                      .containsPattern("Maintenance +icebergCompaction: Not_Yet_Run")
                      .containsPattern(
                          "Warning .*Allow s3tables:PutTableMaintenanceConfiguration"));
      assertThat(Cli.run("table", "list", "--url", url).out()).contains("Cannot bound");
      assertThat(aws.tableNames()).containsExactly("pulsar_public_default.kafkatopic1");
    }
  }

  @Test
  void doesNotStartWithANamespaceThatIsReserved(@TempDir Path directory) {
    try (FakeAws aws = FakeAws.withS3Tables()) {
      assertThatThrownBy(() -> start(aws, directory, "aws_prod").close())
          .hasMessageContaining("S3 Tables refuses the namespace aws_prod");
    }
  }

  private static Broker start(FakeAws aws, Path directory, String namespace) {
    Map<String, String> settings = aws.brokerSettings();
    settings.put("metadata.url", "jdbc:sqlite:" + directory.resolve("metadata.db"));
    settings.put("table.namespace", namespace);
    return LocalBrokers.start(directory, settings);
  }
}
