package io.frazil.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.Ports;
import io.frazil.testkit.Postgres;
import io.frazil.testkit.TestCa;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
  @TempDir Path data;

  @Test
  void passesOnANewMachineAndLeavesNothing() {
    Check check = Check.run(data.resolve("new"), Map.of()).passed();

    assertThat(check.lines("ok"))
        .contains(
            "identity: The database and the store are both unused.",
            "table read: Read the row back.")
        .anyMatch(line -> line.endsWith("leads here."));
    assertThat(data).isEmptyDirectory();
  }

  @Test
  void namesABadSetting() {
    assertThat(Check.run(data, Map.of("storage.url", "gs://x")).failure())
        .startsWith("settings: storage.url must be");
  }

  @Test
  void findsABrokerThatRunsOnSqlite() {
    Map<String, String> settings = fixedPorts();
    try (Broker broker = LocalBrokers.start(data, settings)) {
      assertThat(Check.run(data, settings).passed().lines("ok"))
          .contains(
              "advertised: PLAINTEXT://%s leads to broker 1 of this cluster."
                  .formatted(broker.bootstrapServers()));
    }
  }

  @Test
  void neitherMigratesPostgresNorDisturbsItsMembers() {
    Map<String, String> settings = fixedPorts();
    String url = Postgres.newDatabaseUrl();
    settings.put("metadata.url", url);
    Check.run(data, settings).passed();
    assertThat(query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).isEmpty();

    try (Broker broker = LocalBrokers.start(data, settings)) {
      String members = "SELECT token || session_id FROM members";
      List<String> before = query(url, members);

      assertThat(Check.run(data, settings).passed().lines("ok"))
          .anyMatch(line -> line.contains("belong to cluster"));
      assertThat(query(url, members)).hasSize(1).isEqualTo(before);
      assertThat(broker.tables().list()).isEmpty();
    }

    settings.put("metadata.url", Postgres.newDatabaseUrl());
    assertThat(Check.run(data, settings).failure())
        .startsWith("identity: The metadata database is empty");
  }

  @Test
  void namesTheGrantThatPostgresLacks() {
    String url = Postgres.newDatabaseUrl();
    Jdbi admin = Jdbi.create(url);
    admin.useHandle(
        sql ->
            sql.execute(
                "CREATE ROLE checker LOGIN PASSWORD 'hunter22'; REVOKE CREATE ON SCHEMA public FROM PUBLIC"));
    var settings =
        Map.of("metadata.url", url.replaceFirst("\\?.*", "?user=checker&password=hunter22"));
    assertThat(Check.run(data, settings).failure())
        .endsWith("GRANT CREATE ON SCHEMA public TO checker");

    admin.useHandle(
        sql ->
            sql.execute(
                "GRANT CREATE ON SCHEMA public TO checker; CREATE TABLE invoices (id INT)"));
    assertThat(Check.run(data, settings).failure())
        .contains("GRANT SELECT, INSERT, UPDATE, DELETE");
    assertThat(Check.run(data, Map.of("metadata.url", url)).failure())
        .contains("invoices", "is not Frazil's");
  }

  @Test
  void goesOnAfterFailuresAndShowsNoSecret() throws IOException {
    try (ServerSocket taken = listen()) {
      Check check =
          Check.run(
              data,
              Map.of(
                  "metadata.url",
                  "jdbc:postgresql://127.0.0.1:%d/x?user=a&password=hunter22"
                      .formatted(Ports.free()),
                  "catalog.uri",
                  "http://127.0.0.1:" + Ports.free(),
                  "catalog.token",
                  "hunter22",
                  "listeners",
                  "PLAINTEXT://127.0.0.1:" + taken.getLocalPort()));

      assertThat(check.lines("FAIL"))
          .satisfiesExactly(
              database -> assertThat(database).contains("refused", "metadata.url"),
              catalog -> assertThat(catalog).contains("refused", "catalog.uri"),
              listener -> assertThat(listener).contains("is in use", "listeners"));
      assertThat(check.cli().out() + check.cli().err()).doesNotContain("hunter22");
      assertThat(check.cli().err()).contains("database connect, catalog connect, listener");
    }
  }

  @Test
  void givesUpOnAServerThatSaysNothing() throws IOException {
    try (ServerSocket silent = listen()) {
      assertThat(
              Check.run(data, Map.of("catalog.uri", "http://127.0.0.1:" + silent.getLocalPort()), 2)
                  .lines("FAIL"))
          .anyMatch(
              line -> line.startsWith("catalog connect: No answer within 2 s. Check catalog.uri"));
    }
  }

  @Test
  void refusesAnAdvertisedAddressThatLeadsElsewhereOrNowhere() throws IOException {
    Map<String, String> settings;
    try (ServerSocket other = listen()) {
      settings = Map.of("advertised.listeners", "PLAINTEXT://127.0.0.1:" + other.getLocalPort());
      assertThat(Check.run(data, settings).failure())
          .contains("leads neither here nor", "advertised.listeners");
    }
    assertThat(Check.run(data, settings).failure())
        .contains("cannot be reached", "advertised.listeners");
  }

  @Test
  void triesTheCertificateAndTheIssuersKeys() throws IOException {
    Path certificate =
        new TestCa()
            .issue("CN=localhost", "EC", Duration.ofDays(1))
            .writeTo(data.resolve("broker.pem"));
    Path keys = Files.writeString(data.resolve("keys.json"), "{\"keys\":[]}");
    var settings =
        Map.of(
            "ssl.keystore.location",
            certificate.toString(),
            "sasl.oauthbearer.jwks.endpoint.url",
            keys.toUri().toString(),
            "sasl.oauthbearer.expected.issuer",
            "issuer",
            "sasl.oauthbearer.expected.audience",
            "frazil");

    Check check = Check.run(data, settings);
    assertThat(check.failure()).startsWith("jwks: sasl.oauthbearer.jwks.endpoint.url has no keys");
    assertThat(check.lines("WARN")).containsExactly("tls: The certificate expires within a week.");

    Files.writeString(certificate, "not PEM");
    assertThat(Check.run(data, settings).lines("FAIL"))
        .first()
        .asString()
        .contains("tls", certificate.toString());
  }

  private static Map<String, String> fixedPorts() {
    return new HashMap<>(
        Map.of(
            "listeners",
            "PLAINTEXT://127.0.0.1:" + Ports.free(),
            "http.listener",
            "http://127.0.0.1:" + Ports.free()));
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  }

  private static List<String> query(String url, String sql) {
    return Jdbi.create(url).withHandle(handle -> handle.select(sql).mapTo(String.class).list());
  }
}
