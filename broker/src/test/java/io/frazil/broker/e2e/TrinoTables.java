package io.frazil.broker.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.frazil.testkit.FrazilProcess;
import io.frazil.testkit.S3Server;
import io.frazil.testkit.Trino;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A broker's tables as Trino sees them through {@code /iceberg}. */
final class TrinoTables {
  private final Trino trino = Trino.shared();
  private final String catalog;

  private TrinoTables(FrazilProcess broker, Map<String, String> fileSystem) {
    Map<String, String> properties = new HashMap<>(fileSystem);
    properties.put("iceberg.catalog.type", "rest");
    properties.put("iceberg.rest-catalog.uri", broker.catalogUrl().toString());
    catalog = trino.newCatalog(properties);
  }

  static TrinoTables onLocalDisk(FrazilProcess broker) {
    return new TrinoTables(broker, Map.of("fs.local.enabled", "true", "local.location", "/"));
  }

  static TrinoTables onS3(FrazilProcess broker) {
    return new TrinoTables(
        broker,
        Map.of(
            "fs.s3.enabled",
            "true",
            "s3.endpoint",
            S3Server.shared().endpoint().toString(),
            "s3.region",
            S3Server.REGION,
            "s3.path-style-access",
            "true",
            "s3.aws-access-key",
            S3Server.ACCESS_KEY,
            "s3.aws-secret-key",
            S3Server.SECRET_KEY));
  }

  /** An expected row, which may hold nulls. */
  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  List<List<Object>> query(String sql) {
    return trino.query(catalog, "kafka", sql);
  }

  /** The only column of a query. */
  List<Object> column(String sql) {
    return query(sql).stream().map(row -> row.get(0)).toList();
  }

  void awaitRows(String table, long rows) {
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(300))
        .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("does not exist"))
        .untilAsserted(
            () -> assertThat(column("SELECT count(*) FROM " + table)).containsExactly(rows));
  }
}
