package io.frazil.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.aws.FakeAws;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;

/** A site whose log and tables are in a stand-in for AWS. */
abstract class AwsSiteTest extends SiteTest {
  FakeAws aws;

  @AfterEach
  void closeAws() {
    site.close();
    aws.close();
  }

  Node startOn(FakeAws standIn) {
    aws = standIn;
    site.settings.putAll(aws.brokerSettings());
    site.settings.put("metadata.url", "jdbc:sqlite:" + site.directory.resolve("metadata.db"));
    return site.start(1);
  }

  /** Sends the values, and runs until they are in a table. */
  static void land(Node node, String topic, String... values) {
    node.send(topic, values);
    node.runUntil(() -> node.status(topic).lag() == 0 && node.status(topic).table() != null);
    node.step();
  }

  /** Runs until a review of every table is due and done. */
  void awaitReview(Node node) {
    for (int i = 0; i < 12 * 6; i++) {
      site.clock.advance(Duration.ofSeconds(5));
      node.step();
    }
  }

  /** Makes a table and its dead-letter table, adds columns and widens one. */
  void assertTablesEvolve(Node node) {
    land(node, "orders", "{\"n\":1}");
    land(node, "orders", "{\"n\":2,\"box\":{\"tags\":[{\"a\":\"b\"}]}}", BROKEN);
    land(node, "orders", "{\"n\":2.5,\"box\":7}", BROKEN);

    assertThat(column("kafka.orders", "n")).containsExactlyInAnyOrder(1.0, 2.0, 2.5);
    assertThat(column("kafka.orders_dlq", "_kafka_offset")).containsExactlyInAnyOrder(2L, 4L);
  }

  List<Object> column(String table, String column) {
    List<Object> values = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(aws.table(table)).build()) {
      rows.forEach(row -> values.add(row.getField(column)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return values;
  }
}
