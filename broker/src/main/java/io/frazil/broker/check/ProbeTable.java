package io.frazil.broker.check;

import io.frazil.catalog.TableCatalog;
import io.frazil.catalog.profile.Profile;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** The table to which a check adds one row. */
final class ProbeTable {
  static final String NAME = "frazil_check_probe";

  /** Tells it from a user's table of the same name, which must be neither written nor dropped. */
  private static final String MARK = "frazil.check";

  private static final String COLUMN = "check_id";
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, COLUMN, Types.StringType.get()));

  private final String checkId = UUID.randomUUID().toString();
  private final TableCatalog catalog;
  private final TableIdentifier name;
  private final Table table;

  /** Creates it, or takes the one that an earlier check left. */
  ProbeTable(TableCatalog catalog, TableIdentifier name) {
    this.catalog = catalog;
    this.name = name;
    table = catalog.create(name, PartitionSpec.builderFor(SCHEMA).build(), Map.of(MARK, "true"));
    if (!table.properties().containsKey(MARK)) {
      throw new Problem(
          "The table %s exists, and no check made it. Rename it, or check with another table.namespace."
              .formatted(name));
    }
  }

  String location() {
    return table.location();
  }

  DataFile writeFile() throws IOException {
    String location = table.locationProvider().newDataLocation(checkId + ".parquet");
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(location))
            .forTable(table)
            .createWriterFunc(GenericParquetWriter::create)
            .overwrite()
            .build();
    try (writer) {
      writer.write(GenericRecord.create(table.schema()).copy(COLUMN, checkId));
    }
    return writer.toDataFile();
  }

  void reload() {
    table.refresh();
  }

  void commit(DataFile file) {
    try {
      table.newAppend().appendFile(file).commit();
    } catch (ForbiddenException refused) {
      table.io().deleteFile(file.location());
      throw refused;
    }
  }

  void readBack() throws IOException {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).where(Expressions.equal(COLUMN, checkId)).build()) {
      if (!rows.iterator().hasNext()) {
        throw new Problem("The row that was committed to %s is not in it.".formatted(name));
      }
    }
  }

  /** S3 Tables drops a table only with its files, and Glue only without. */
  void drop() {
    boolean catalogPurges = catalog.profile().has(Profile.Trait.OWNS_FILES);
    TableMetadata last = ((HasTableOperations) table).operations().current();
    catalog.catalog().get().dropTable(name, catalogPurges);
    if (!catalogPurges) {
      CatalogUtil.dropTableData(table.io(), last);
    }
  }
}
