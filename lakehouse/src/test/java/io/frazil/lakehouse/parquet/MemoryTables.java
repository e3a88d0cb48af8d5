package io.frazil.lakehouse.parquet;

import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;

/** Tables whose files are never synced, for tests that write thousands. */
final class MemoryTables implements AutoCloseable {
  private static final Namespace NAMESPACE = Namespace.of("test");

  private final InMemoryCatalog catalog = new InMemoryCatalog();

  MemoryTables() {
    catalog.initialize("memory", Map.of());
    catalog.createNamespace(NAMESPACE);
  }

  Table create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    var name = TableIdentifier.of(NAMESPACE, UUID.randomUUID().toString());
    return catalog.createTable(name, schema, spec, properties);
  }

  Table create(Schema schema) {
    return create(schema, PartitionSpec.unpartitioned(), Map.of());
  }

  /** The files live in a static map, so they must be purged. */
  @Override
  public void close() {
    catalog.listTables(NAMESPACE).forEach(name -> catalog.dropTable(name, true));
  }
}
