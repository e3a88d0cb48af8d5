package io.frazil.broker.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.PortBinding;
import io.frazil.testkit.Checkout;
import io.frazil.testkit.Ports;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.ContainerLaunchException;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.output.ToStringConsumer;
import org.testcontainers.containers.startupcheck.OneShotStartupCheckStrategy;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.utility.DockerImageName;

/** Builds the image with the local Docker engine, and runs it locked down. */
@EnabledIfSystemProperty(named = "frazil.docker", matches = "true")
class ImageIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private static DockerImageName image;

  @BeforeAll
  static void build() {
    assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "There is no Docker engine.");
    image =
        DockerImageName.parse(
            new ImageFromDockerfile()
                .withFileFromPath(".", Checkout.root().resolve("broker/target/frazil"))
                .withFileFromPath("Dockerfile", Checkout.root().resolve("docker/Dockerfile"))
                .get());
  }

  @Test
  void refusesToServeAnonymouslyUnlessToldTo() {
    var log = new ToStringConsumer();
    try (GenericContainer<?> broker = new GenericContainer<>(image)) {
      broker
          .withNetworkMode("none")
          .withStartupCheckStrategy(new OneShotStartupCheckStrategy().withTimeout(PATIENCE));

      assertThatThrownBy(broker.withLogConsumer(log)::start)
          .isInstanceOf(ContainerLaunchException.class);
      await().untilAsserted(() -> assertThat(log.toUtf8String()).contains("allow.anonymous=true"));
    }
  }

  @Test
  void aRecordReachesItsTableAndSigtermStopsTheBroker() throws Exception {
    String address = "127.0.0.1:" + Ports.free();
    try (GenericContainer<?> broker = new GenericContainer<>(image)) {
      broker
          .withEnv("FRAZIL_ALLOW_ANONYMOUS", "true")
          .withEnv("FRAZIL_ADVERTISED_LISTENERS", "PLAINTEXT://" + address)
          .withCreateContainerCmdModifier(
              create ->
                  create
                      .getHostConfig()
                      .withPortBindings(PortBinding.parse(address + ":9092"))
                      .withMemory(512L << 20)
                      .withReadonlyRootfs(true)
                      .withCapDrop(Capability.ALL))
          .waitingFor(Wait.forLogMessage("(?s).* is ready\\..*", 1).withStartupTimeout(PATIENCE))
          .start();
      assertThat(broker.execInContainer("id", "-u").getStdout()).isEqualTo("10001\n");
      assertThat(broker.execInContainer("cat", "/proc/1/cmdline").getStdout())
          .contains("-Xmx224m", "SharedArchiveFile");

      try (var producer =
          new KafkaProducer<>(
              Map.<String, Object>of("bootstrap.servers", address),
              new StringSerializer(),
              new StringSerializer())) {
        producer.send(new ProducerRecord<>("orders", "{\"id\": 1}")).get();
      }
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(broker.execInContainer("frazil", "table", "list").getStdout())
                      .containsPattern("orders +running +1 "));

      broker.getDockerClient().stopContainerCmd(broker.getContainerId()).withTimeout(60).exec();
      assertThat(broker.getCurrentContainerInfo().getState().getExitCodeLong()).isZero();
      assertThat(broker.getLogs()).contains("Stopped").doesNotContain("ERROR");
    }
  }
}
