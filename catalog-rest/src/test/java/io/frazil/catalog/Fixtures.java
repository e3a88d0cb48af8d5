package io.frazil.catalog;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

final class Fixtures {
  static final TableIdentifier ORDERS = TableIdentifier.of("kafka", "orders");
  static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  private Fixtures() {}

  static Table createOrders(Catalog catalog) {
    ((SupportsNamespaces) catalog).createNamespace(ORDERS.namespace());
    return catalog.createTable(ORDERS, SCHEMA);
  }

  static DataFile writeFile(Table table) throws IOException {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    try (var out = table.io().newOutputFile(location).createOrOverwrite()) {
      out.write(1);
    }
    return fileAt(table, location);
  }

  static DataFile fileAt(Table table, String location) {
    return DataFiles.builder(table.spec())
        .withPath(location)
        .withFormat("parquet")
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  /** Reads every manifest, and so fails if one was deleted. */
  static List<String> liveFiles(Table table) throws IOException {
    try (var tasks = table.newScan().planFiles()) {
      var locations = new ArrayList<String>();
      tasks.forEach(task -> locations.add(task.file().location()));
      return locations;
    }
  }
}
