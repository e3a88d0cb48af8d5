package io.frazil.broker.signin;

import static io.frazil.broker.signin.Clients.AS_ADMIN;
import static io.frazil.broker.signin.Clients.basic;
import static io.frazil.broker.signin.Clients.nameOverKafka;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.broker.user.ApiKey;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passwords and API keys, through Kafka's and Iceberg's Java clients and plain HTTP. */
class PasswordsTest {
  private static final String SASL = "SASL_PLAINTEXT";
  private static final String PASSWORD = "p\u00e4ss: w=rd,";
  private static final String WRONG = "The user name or its secret is wrong.";
  private static final String TOKENS = "/iceberg/v1/oauth/tokens";

  @TempDir static Path directory;
  private static Broker broker;
  private static Clients clients;

  @BeforeAll
  static void start() {
    broker =
        LocalBrokers.start(
            directory,
            Map.of(
                "listeners",
                "SASL_PLAINTEXT://127.0.0.1:0",
                "admin.password",
                Clients.ADMIN_PASSWORD,
                "connection.failed.authentication.delay.ms",
                "1"));
    clients = new Clients(broker);
    clients.addUser("ana", PASSWORD);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
  void onePasswordServesEveryMechanism(String mechanism) {
    assertThat(nameOverKafka(clients.kafka(SASL, mechanism, "ana", PASSWORD))).isEqualTo("ana");
    assertThat(nameOverKafka(clients.kafka(SASL, mechanism, "admin", Clients.ADMIN_PASSWORD)))
        .isEqualTo("a super user");
    assertThat(nameOverKafka(clients.kafka(SASL, mechanism, "ana", "another"))).isEqualTo(WRONG);
    assertThat(nameOverKafka(clients.kafka(SASL, mechanism, "nobody", PASSWORD))).isEqualTo(WRONG);
  }

  @Test
  void keysServeTheirOwnUserUntilRemoved() {
    String first = clients.addUser("svc");
    String second =
        Clients.json(clients.send("POST", "/api/v1/users/svc/keys", AS_ADMIN, ""))
            .get("key")
            .asText();

    assertThat(nameOverKafka(clients.kafka(SASL, "PLAIN", "svc", first))).isEqualTo("svc");
    assertThat(clients.nameOverHttp(basic("svc", first))).isEqualTo("svc");
    assertThat(clients.nameOverHttp("bearer " + first)).isEqualTo("svc");
    assertThat(clients.nameOverHttp(basic("ana", first))).contains("401", WRONG);
    assertThat(clients.nameOverHttp("Bearer " + first.substring(0, 17) + "0".repeat(40)))
        .startsWith("401");

    clients.send(
        "DELETE", "/api/v1/users/svc/keys/" + ApiKey.idOf(first).orElseThrow(), AS_ADMIN, "");
    assertThat(clients.nameOverHttp("Bearer " + first)).startsWith("401");
    assertThat(clients.nameOverHttp("Bearer " + second)).isEqualTo("svc");
  }

  @Test
  void aChangedPasswordIsNotRemembered() {
    clients.addUser("bo", "old password");
    assertThat(clients.nameOverHttp(basic("bo", "old password"))).isEqualTo("bo");

    clients.send("POST", "/api/v1/users/bo/password", AS_ADMIN, "{\"password\": \"new password\"}");

    assertThat(clients.nameOverHttp(basic("bo", "old password"))).startsWith("401");
    assertThat(clients.nameOverHttp(basic("bo", "new password"))).isEqualTo("bo");
  }

  @Test
  void httpIsClosedButForHealth() {
    assertThat(clients.send("GET", "/health/ready", "", "").statusCode()).isEqualTo(200);
    HttpResponse<String> refused = clients.send("GET", "/metrics", "", "");
    assertThat(refused.statusCode()).isEqualTo(401);
    assertThat(refused.headers().firstValue("WWW-Authenticate").orElseThrow()).startsWith("Basic");
    assertThat(clients.send("GET", "/metrics", AS_ADMIN, "").body())
        .contains("frazil_http_signin_failures");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Basic",
        "Basic !",
        "Basic YW5h",
        "Basic YW5hOg==",
        "Basic Og==",
        "Digest a",
        "Bearer a.b.c",
        "Bearer frzt1.",
        "Bearer frzt1.e30.e30.e30.e30.e30",
        "Bearer frzt1.bnVsbA...."
      })
  void refusesMalformedHeaders(String header) {
    assertThat(clients.nameOverHttp(header)).startsWith("401");
  }

  @Test
  void kafkasAdminClientManagesPasswords() throws Exception {
    var sha512 = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 8192);
    try (Admin admin =
        Admin.create(clients.kafka(SASL, "PLAIN", "admin", Clients.ADMIN_PASSWORD))) {
      var results =
          admin
              .alterUserScramCredentials(
                  List.of(
                      new UserScramCredentialUpsertion("cy", sha512, "secret"),
                      new UserScramCredentialUpsertion("admin", sha512, "secret"),
                      new UserScramCredentialUpsertion(
                          "weak",
                          new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 1),
                          "secret"),
                      new UserScramCredentialUpsertion("half", sha512, "secret"),
                      new UserScramCredentialDeletion("half", ScramMechanism.SCRAM_SHA_256)))
              .values();

      results.get("cy").get();
      assertThatThrownBy(results.get("admin")::get).hasMessageContaining("admin.user");
      assertThatThrownBy(results.get("weak")::get).hasMessageContaining("4096 to 16384");
      assertThatThrownBy(results.get("half")::get)
          .hasCauseInstanceOf(ResourceNotFoundException.class);
      // What kafka-configs asks first.
      assertThat(admin.describeClientQuotas(ClientQuotaFilter.all()).entities().get()).isEmpty();
      var described = admin.describeUserScramCredentials().all().get();
      assertThat(described).doesNotContainKeys("weak", "half");
      assertThat(described.get("cy").credentialInfos()).containsExactly(sha512);
      assertThat(nameOverKafka(clients.kafka(SASL, "SCRAM-SHA-512", "cy", "secret")))
          .isEqualTo("cy");
      assertThat(nameOverKafka(clients.kafka(SASL, "SCRAM-SHA-256", "cy", "secret")))
          .isEqualTo(WRONG);
      assertThat(clients.nameOverHttp(basic("cy", "secret"))).isEqualTo("cy");

      admin
          .alterUserScramCredentials(
              List.of(new UserScramCredentialDeletion("cy", ScramMechanism.SCRAM_SHA_512)))
          .all()
          .get();
      assertThat(clients.nameOverHttp(basic("cy", "secret"))).startsWith("401");
    }
  }

  @Test
  void icebergsClientTradesItsCredentialForAToken() throws IOException {
    try (var catalog = new RESTCatalog()) {
      catalog.initialize("good", iceberg("admin:" + Clients.ADMIN_PASSWORD));
      assertThat(catalog.namespaceExists(Namespace.of("none"))).isFalse();
    }
    try (var catalog = new RESTCatalog()) {
      assertThatThrownBy(() -> catalog.initialize("bad", iceberg("admin:another")))
          .isInstanceOf(NotAuthorizedException.class)
          .hasMessageContaining(WRONG);
    }
  }

  @Test
  void tokensAreRenewedAndDieWithTheirKey() {
    String key = clients.addUser("reader");
    String token = token("grant_type=client_credentials&client_secret=" + key);
    String renewal = "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&subject_token=";
    String renewed = token(renewal + token);

    assertThat(renewed).isNotEqualTo(token).doesNotContain(key);
    assertThat(clients.nameOverHttp("Bearer " + renewed)).isEqualTo("reader");
    assertThat(clients.send("POST", TOKENS, "", "grant_type=password").body())
        .contains("unsupported_grant_type");

    clients.send("DELETE", "/api/v1/users/reader", AS_ADMIN, "");
    assertThat(clients.nameOverHttp("Bearer " + renewed)).startsWith("401");
    assertThat(clients.send("POST", TOKENS, "", renewal + renewed).body())
        .contains("invalid_client");
  }

  @Test
  void storesNoSecretInTheClear() throws IOException {
    String key = clients.addUser("stored");
    clients.addUser("stored2", "a stored password");

    try (Stream<Path> files = Files.walk(directory)) {
      var all = new StringBuilder();
      for (Path file :
          files.filter(path -> path.toString().matches(".*\\.(db|sqlite)(-wal)?")).toList()) {
        all.append(new String(Files.readAllBytes(file), UTF_8));
      }
      assertThat(
              Stream.of("stored2", key, "a stored password", Clients.ADMIN_PASSWORD)
                  .filter(text -> all.indexOf(text) >= 0))
          .containsExactly("stored2");
    }
  }

  private static String token(String form) {
    return Clients.json(clients.send("POST", TOKENS, "", form)).get("access_token").asText();
  }

  private static Map<String, String> iceberg(String credential) {
    return Map.of(
        "uri",
        broker.httpUrl() + "/iceberg",
        "oauth2-server-uri",
        broker.httpUrl() + TOKENS,
        "credential",
        credential);
  }
}
