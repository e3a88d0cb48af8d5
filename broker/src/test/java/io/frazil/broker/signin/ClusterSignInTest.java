package io.frazil.broker.signin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.broker.http.iceberg.TokenRoute;
import io.frazil.testkit.KafkaSocket;
import io.frazil.testkit.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers on one PostgreSQL, each with two listeners. */
class ClusterSignInTest {
  @TempDir static Path directory;
  @AutoClose private static Broker first;
  @AutoClose private static Broker second;

  @BeforeAll
  static void start() {
    var settings =
        Map.of(
            "listeners",
            "INSIDE://127.0.0.1:0,OUTSIDE://127.0.0.1:0",
            "advertised.listeners",
            "OUTSIDE://localhost:0",
            "listener.security.protocol.map",
            "INSIDE:PLAINTEXT,OUTSIDE:SASL_PLAINTEXT",
            "metadata.url",
            Postgres.newDatabaseUrl(),
            "storage.url",
            directory.resolve("store").toUri().toString(),
            "admin.password",
            Clients.ADMIN_PASSWORD);
    first = LocalBrokers.start(directory.resolve("first"), settings);
    second = LocalBrokers.start(directory.resolve("second"), settings);
  }

  @Test
  void eachListenerAnswersWithItsOwnAddresses() throws Exception {
    var clients = new Clients(second);
    Map<String, Map<String, Object>> ways =
        Map.of(
            "INSIDE",
            clients.kafka("INSIDE"),
            "OUTSIDE",
            clients.kafka("OUTSIDE", "PLAIN", "admin", Clients.ADMIN_PASSWORD));

    for (var way : ways.entrySet()) {
      try (Admin admin = Admin.create(way.getValue())) {
        // The first broker learns of the second at its next heartbeat.
        await()
            .untilAsserted(
                () ->
                    assertThat(admin.describeCluster().nodes().get())
                        .map(node -> node.host() + ":" + node.port())
                        .containsExactlyInAnyOrder(
                            new Clients(first).listener(way.getKey()).hostAndPort(),
                            clients.listener(way.getKey()).hostAndPort()));
      }
    }
    assertThat(Clients.nameOverKafka(clients.kafka("INSIDE"))).isEqualTo("ANONYMOUS");
  }

  @Test
  void aRemovedUserIsPutOutOfEveryBroker() {
    var one = new Clients(first);
    var other = new Clients(second);
    String key = one.addUser("ana");
    String token =
        Clients.json(
                one.send(
                    "POST",
                    TokenRoute.PATH,
                    Clients.basic("ana", key),
                    "grant_type=client_credentials"))
            .get("access_token")
            .asText();
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> other.nameOverHttp("Bearer " + token).equals("ana"));

    try (var socket = new KafkaSocket(other.listener("OUTSIDE").port())) {
      socket.call(
          new SaslHandshakeRequestData().setMechanism("PLAIN"), 1, SaslHandshakeResponseData.class);
      var message =
          new SaslAuthenticateRequestData().setAuthBytes(("\0ana\0" + key).getBytes(UTF_8));
      assertThat(socket.call(message, 2, SaslAuthenticateResponseData.class).errorCode()).isZero();
      assertThat(socket.call(new MetadataRequestData(), 12, MetadataResponseData.class).brokers())
          .hasSize(2)
          .allMatch(broker -> broker.host().equals("localhost"));

      one.send("DELETE", "/api/v1/users/ana", Clients.AS_ADMIN, "");

      assertThat(socket.isClosedByBroker()).isTrue();
    }
    assertThat(other.nameOverHttp("Bearer " + token)).startsWith("401");
  }
}
