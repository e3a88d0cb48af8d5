package io.frazil.bench.system;

import io.frazil.testkit.ChildProcess;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Running servers that turn a topic into a table. */
public interface SystemUnderTest extends AutoCloseable {
  /** The settings with which a Kafka client connects. */
  Map<String, String> connection();

  /** Does whatever makes the records of an existing topic flow to {@link #tableOf}. */
  void startTable(String topic);

  /** A client of the catalog that holds the tables. */
  Catalog catalog();

  /** Every process whose CPU time and memory count. */
  List<ChildProcess> servers();

  /** Stops the servers gently, so that a profiler in them can write its results. */
  @Override
  void close();

  static TableIdentifier tableOf(String topic) {
    return TableIdentifier.of("kafka", topic);
  }
}
