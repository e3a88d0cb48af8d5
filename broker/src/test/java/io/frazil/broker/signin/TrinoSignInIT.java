package io.frazil.broker.signin;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.Trino;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs with the other tests that need Trino, so that they share one. */
@Tag("full")
class TrinoSignInIT {
  @Test
  void trinoSignsInWithAKeyAsTokenOrCredential(@TempDir Path directory) {
    var settings =
        Map.of(
            "listeners",
            "SASL_PLAINTEXT://127.0.0.1:0",
            "admin.password",
            Clients.ADMIN_PASSWORD,
            "super.users",
            "User:trino");
    try (Broker broker = LocalBrokers.start(directory, settings)) {
      String key = new Clients(broker).addUser("trino");

      for (var way : Map.of("token", key, "credential", "trino:" + key).entrySet()) {
        String catalog =
            Trino.shared()
                .newCatalog(
                    Map.of(
                        "iceberg.catalog.type",
                        "rest",
                        "iceberg.rest-catalog.uri",
                        broker.httpUrl() + "/iceberg",
                        "iceberg.rest-catalog.security",
                        "OAUTH2",
                        "iceberg.rest-catalog.oauth2." + way.getKey(),
                        way.getValue()));
        Trino.shared().query(catalog, "none", "CREATE SCHEMA " + way.getKey());
        assertThat(Trino.shared().query(catalog, "none", "SHOW SCHEMAS"))
            .contains(List.of(way.getKey()));
      }
    }
  }
}
