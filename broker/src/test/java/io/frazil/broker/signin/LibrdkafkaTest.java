package io.frazil.broker.signin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** librdkafka signs in by each mechanism: through kcat, and through Python where kcat cannot. */
@Tag("full")
class LibrdkafkaTest {
  private static final String WRONG = "The user name or its secret is wrong.";
  private static final String PASSWORD = "the password";
  private static final String PRODUCE_WITH_TOKEN =
      """
      import sys, time
      from confluent_kafka import Producer
      address, ca, token = sys.argv[1:]
      outcomes = []
      producer = Producer({
          'bootstrap.servers': address, 'security.protocol': 'SASL_SSL', 'ssl.ca.location': ca,
          'sasl.mechanism': 'OAUTHBEARER', 'oauth_cb': lambda _: (token, time.time() + 600),
          'error_cb': lambda error: outcomes.append(error.str())})
      producer.produce('by-token', b'1', on_delivery=lambda error, _: outcomes.append(error or 'delivered'))
      while not outcomes:
          producer.poll(0.1)
      print(outcomes[0])
      """;

  @TempDir static Path directory;
  @AutoClose private static TlsBroker tls;

  @BeforeAll
  static void start() throws IOException {
    tls =
        new TlsBroker(
            directory,
            Map.of("super.users", "User:ana;User:" + Issuer.SUBJECT, "table.enable", "false"));
    tls.clients.addUser("ana", PASSWORD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
  void passwords(String mechanism) throws Exception {
    String chosen = "sasl.mechanism=" + mechanism;

    assertRoundTrip(
        mechanism, kcat("SASL_SSL", chosen, "sasl.username=ana", "sasl.password=" + PASSWORD));
    assertThat(
            run(
                kcat("SASL_SSL", chosen, "sasl.username=ana", "sasl.password=wrong"),
                "",
                "-L",
                "-m",
                "60"))
        .contains(WRONG);
  }

  @Test
  void clientCertificate() throws Exception {
    Path own = tls.authority.issue("CN=Ana,O=Shop").writeTo(directory.resolve("ana.pem"));

    assertRoundTrip(
        "by-certificate",
        kcat("SSL", "ssl.certificate.location=" + own, "ssl.key.location=" + own));
  }

  @Test
  void tokens() throws Exception {
    var python =
        List.of(
            "/usr/bin/python3",
            "-c",
            PRODUCE_WITH_TOKEN,
            tls.clients.listener("SASL_SSL").hostAndPort(),
            tls.caFile.toString());

    assertThat(run(python, "", tls.issuer.sign(Issuer.claims(Instant.now()))))
        .startsWith("delivered");
    assertThat(run(python, "", tls.issuer.sign(Issuer.claims(Instant.now().minusSeconds(7200)))))
        .contains("it expired at");
  }

  private static void assertRoundTrip(String topic, List<String> kcat) throws Exception {
    assertThat(run(kcat, "hello\n", "-P", "-t", topic)).isEmpty();
    assertThat(run(kcat, "", "-C", "-t", topic, "-c", "1", "-q")).isEqualTo("hello\n");
  }

  private static List<String> kcat(String listener, String... settings) {
    var command =
        new ArrayList<>(
            List.of(
                "kcat",
                "-b",
                tls.clients.listener(listener).hostAndPort(),
                "-X",
                "security.protocol=" + listener,
                "-X",
                "ssl.ca.location=" + tls.caFile));
    for (String setting : settings) {
      command.addAll(List.of("-X", setting));
    }
    return command;
  }

  private static String run(List<String> command, String input, String... more) throws Exception {
    Path in = Files.writeString(directory.resolve("in"), input);
    var words = Stream.concat(command.stream(), Stream.of(more)).toList();
    try (var child =
        ChildProcess.start(
            new ProcessBuilder(words).redirectInput(in.toFile()),
            Files.createTempFile(directory, "client", ".log"))) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> !child.isAlive() || child.log().contains(WRONG));
      return child.log();
    }
  }
}
