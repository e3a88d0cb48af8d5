package io.frazil.broker.signin;

import static io.frazil.broker.signin.Clients.nameOverKafka;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.frazil.testkit.TestCa;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS, client certificates and JWTs, through Kafka's Java client and HTTPS. */
class TlsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

  @TempDir static Path directory;
  @AutoClose private static TlsBroker tls;

  @BeforeAll
  static void start() throws IOException {
    tls =
        new TlsBroker(
            directory, Map.of("connections.max.reauth.ms", "1000", "table.enable", "false"));
  }

  @AfterAll
  static void forgetTokenFile() {
    System.clearProperty(ALLOWED_URLS);
  }

  @Test
  void recordsFlowWhileSessionsAreRenewed() throws Exception {
    var settings =
        tls.trusting(
            tls.clients.kafka("SASL_SSL", "SCRAM-SHA-512", "admin", Clients.ADMIN_PASSWORD));
    var random = new Random(1);
    var sent = new ArrayList<byte[]>();
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                byte[] value = new byte[200_000];
                random.nextBytes(value);
                producer.send(new ProducerRecord<>("renewed", value)).get();
                sent.add(value);
                return producer.metrics().values().stream()
                    .anyMatch(
                        metric ->
                            metric.metricName().name().equals("successful-reauthentication-total")
                                && (double) metric.metricValue() >= 2);
              });
    }

    var received = new ArrayList<byte[]>();
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition("renewed", 0)));
      consumer.seekToBeginning(consumer.assignment());
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                consumer
                    .poll(Duration.ofMillis(200))
                    .forEach(record -> received.add(record.value()));
                return received.size() >= sent.size();
              });
    }
    assertThat(received).containsExactlyElementsOf(sent);
  }

  @Test
  void aCertificateNamesItsHolderOnBothPorts() {
    TestCa.Issued ana = tls.authority.issue("CN=Ana,O=Shop");

    assertThat(nameOverKafka(showing(ana))).isEqualTo("ana");
    assertThat(tls.http(Optional.of(ana)).nameOverHttp("")).isEqualTo("ana");
    assertThat(tls.http(Optional.of(ana)).nameOverHttp(Clients.basic("ana", "wrong")))
        .startsWith("401");
    assertThat(tls.clients.nameOverHttp("")).startsWith("401");
    assertThat(tls.clients.send("GET", "/health/ready", "", "").statusCode()).isEqualTo(200);
  }

  @Test
  void noOutsideAuthorityCanNameTheAdministrator() {
    TestCa.Issued certificate = tls.authority.issue("CN=Admin,O=Shop");
    String token = tls.issuer.sign(Issuer.claims(Instant.now()).subject("admin"));

    assertThat(tls.http(Optional.of(certificate)).nameOverHttp("")).contains("401", "its password");
    assertThat(tls.clients.nameOverHttp("Bearer " + token)).contains("401", "its password");
  }

  @Test
  void refusesOtherCertificates() {
    TestCa.Issued foreign = new TestCa().issue("CN=Ana,O=Shop");
    TestCa.Issued expired = tls.authority.issue("CN=Ana,O=Shop", "EC", Duration.ofHours(-1));

    for (var settings :
        List.of(showing(foreign), showing(expired), tls.trusting(tls.clients.kafka("SSL")))) {
      assertThat(nameOverKafka(settings))
          .containsAnyOf("SSL handshake failed", "Failed to process post-handshake");
    }
    assertThatThrownBy(() -> tls.http(Optional.of(foreign)).nameOverHttp(""))
        .hasCauseInstanceOf(IOException.class);
    assertThat(tls.http(Optional.of(tls.authority.issue("CN=Ana,O=Elsewhere"))).nameOverHttp(""))
        .contains("401", "No rule");
  }

  @Test
  void bothPortsTakeUpANewCertificate() {
    List<Integer> ports =
        List.of(tls.clients.listener("SASL_SSL").port(), tls.broker.httpUrl().getPort());
    assertThat(ports).allMatch(port -> subjectAt(port).equals("CN=first"));

    tls.authority.issue("CN=second", "RSA", Duration.ofDays(1)).writeTo(tls.keyStore);

    await()
        .atMost(PATIENCE)
        .until(() -> ports.stream().allMatch(port -> subjectAt(port).equals("CN=second")));
  }

  @Test
  void serviceAccountTokensWorkAcrossKeyRotationAndAnOutage() throws IOException {
    String old = tls.issuer.sign(Issuer.claims(Instant.now()));
    assertThat(nameOverKafka(bearing(old))).isEqualTo(Issuer.SUBJECT);
    assertThat(
            nameOverKafka(
                bearing(tls.issuer.sign(Issuer.claims(Instant.now()).audience("another")))))
        .contains("its audience");

    tls.rotate();
    String fresh = tls.issuer.sign(Issuer.claims(Instant.now()));
    assertThat(nameOverKafka(bearing(fresh))).isEqualTo(Issuer.SUBJECT);
    await()
        .atMost(PATIENCE)
        .until(() -> tls.clients.nameOverHttp("Bearer " + old).startsWith("401"));

    tls.stopIssuer();
    await()
        .atMost(PATIENCE)
        .until(() -> tls.clients.nameOverHttp("Bearer " + old).startsWith("401"));
    assertThat(tls.clients.nameOverHttp("Bearer " + fresh)).isEqualTo(Issuer.SUBJECT);
  }

  private static Map<String, Object> showing(TestCa.Issued certificate) {
    Map<String, Object> settings = tls.trusting(tls.clients.kafka("SSL"));
    settings.put("ssl.keystore.type", "PEM");
    settings.put("ssl.keystore.certificate.chain", certificate.chainPem());
    settings.put("ssl.keystore.key", certificate.keyPem());
    return settings;
  }

  /** As a pod reads its projected token. */
  private static Map<String, Object> bearing(String token) throws IOException {
    String file = Files.writeString(directory.resolve("token"), token).toUri().toString();
    System.setProperty(ALLOWED_URLS, file);
    Map<String, Object> settings = tls.trusting(tls.clients.kafka("SASL_SSL"));
    settings.put("sasl.mechanism", "OAUTHBEARER");
    settings.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;");
    settings.put(
        "sasl.login.callback.handler.class",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler");
    settings.put("sasl.oauthbearer.token.endpoint.url", file);
    return settings;
  }

  private static String subjectAt(int port) {
    try (var socket =
        (SSLSocket)
            tls.authority
                .context(Optional.empty())
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), port)) {
      return socket.getSession().getPeerPrincipal().getName();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
