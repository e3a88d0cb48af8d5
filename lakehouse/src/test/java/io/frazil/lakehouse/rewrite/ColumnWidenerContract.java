package io.frazil.lakehouse.rewrite;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.lakehouse.fence.FencedOperations;
import io.frazil.lakehouse.fence.UnconfirmedCommitException;
import io.frazil.lakehouse.parquet.NewFiles;
import io.frazil.lakehouse.parquet.Rows;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Catalogs detect conflicts in different ways, so each kind runs all of this. */
abstract class ColumnWidenerContract {
  private static final long NO_LIMIT = Long.MAX_VALUE;
  private static final int PRICE = 2;
  private static final int COUNT = 3;
  private static final Schema SCHEMA =
      new Schema(
          required(1, "region", StringType.get()),
          optional(PRICE, "price", LongType.get(), "in euros"),
          optional(COUNT, "count", LongType.get()));

  private final ColumnWidener widener = new ColumnWidener();
  private TableIdentifier name;
  private Table table;

  abstract Catalog catalog();

  @BeforeEach
  void createTable() {
    create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("region").build());
  }

  @Test
  void keepsNamePositionPartitionsAndProperties() {
    String mapping = NameMappingParser.toJson(MappingUtil.create(SCHEMA));
    table
        .updateProperties()
        .set("owner", "us")
        .set(TableProperties.DEFAULT_NAME_MAPPING, mapping)
        .commit();
    append(table, "east", 20L, 1L);
    append(table, "west", null, 2L);
    append(table, "east", -(1L << 53), 3L);

    assertThat(widener.widen(table, Set.of(PRICE), NO_LIMIT)).isEmpty();

    var price = load().schema().columns().get(1);
    assertThat(price).isEqualTo(optional(price.fieldId(), "price", DoubleType.get(), "in euros"));
    assertRows(row("east", 20.0, 1L), row("west", null, 2L), row("east", -0x1p53, 3L));
    assertThat(table.snapshots()).hasSize(4);
    assertThat(table.currentSnapshot().schemaId()).isEqualTo(table.schema().schemaId());
    assertThat(table.currentSnapshot().summary()).containsEntry("total-data-files", "2");
    assertThat(table.properties()).containsEntry("owner", "us");
    mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    assertThat(NameMappingParser.fromJson(mapping).find("price").id()).isEqualTo(price.fieldId());
  }

  @Test
  void widensInsideStructsListsAndMaps() {
    var line = StructType.of(optional(5, "n", LongType.get()), optional(6, "kept", LongType.get()));
    create(
        new Schema(
            optional(1, "lines", ListType.ofOptional(4, line)),
            optional(2, "list", ListType.ofOptional(7, LongType.get())),
            optional(3, "map", MapType.ofOptional(8, 9, LongType.get(), LongType.get()))),
        PartitionSpec.unpartitioned());
    append(table, row(Rows.of(line, 1L, 2L), null), row(3L, null), Map.of(4L, 5L));

    assertThat(widener.widen(table, Set.of(5, 7, 8, 9), NO_LIMIT))
        .isEqualTo(Map.of(8, Refusal.KEY_COLUMN));

    assertRows(row(row(row(1.0, 2L), null), row(3.0, null), Map.of(4L, 5.0)));
  }

  @Test
  void movesMainOfAnEmptyTableSoThatAStaleAppendIsRefused() {
    Table stale = FencedOperations.pin(load());

    widener.widen(table, Set.of(PRICE), NO_LIMIT);

    assertThatThrownBy(() -> append(stale, "east", 1L, 1L))
        .isInstanceOf(UnconfirmedCommitException.class);
    assertRows();
  }

  @Test
  void deletedRowsStayDeleted() throws IOException {
    DataFile first = append(table, "east", 1L, 1L);
    append(table, "east", 2L, 2L);
    append(table, "east", 3L, 3L);
    DataFile alone = append(table, "west", Long.MAX_VALUE, 4L);
    table.newRowDelta().addDeletes(firstRowOf(first)).addDeletes(firstRowOf(alone)).commit();
    table.newRowDelta().addDeletes(whereCountIs(2L, first)).commit();
    append(table, "east", 4L, 2L);

    assertThat(widener.widen(table, Set.of(PRICE, COUNT), NO_LIMIT))
        .isEqualTo(Map.of(COUNT, Refusal.KEY_COLUMN));

    assertRows(row("east", 3.0, 3L), row("east", 4.0, 2L));
  }

  @Test
  void catchesUpWithAppendsAndNewColumnsRewritingOnlyWhatIsNew() throws IOException {
    append(table, "east", 1L, 1L);
    var racing = new InterceptedTable(table);
    racing.beforeNextCommit(
        () -> {
          Table other = load();
          other.updateSchema().addColumn("note", StringType.get()).commit();
          append(other, "east", 2L, 2L, "new");
        });

    assertThat(widener.widen(racing.table(), Set.of(PRICE), NO_LIMIT)).isEmpty();

    assertRows(row("east", 1.0, 1L, null), row("east", 2.0, 2L, "new"));
    assertThat(load().currentSnapshot().summary()).containsEntry("added-data-files", "2");
    assertThat(dataFiles()).hasSize(4);
  }

  @Test
  void catchesUpWithADelete() throws IOException {
    DataFile first = append(table, "east", 1L, 1L);
    append(table, "east", 2L, 2L);
    DeleteFile delete = firstRowOf(first);
    var racing = new InterceptedTable(table);
    racing.beforeNextCommit(() -> load().newRowDelta().addDeletes(delete).commit());

    widener.widen(racing.table(), Set.of(PRICE), NO_LIMIT);

    assertRows(row("east", 2.0, 2L));
  }

  @Test
  void twoBrokersWideningAtOnceBothSucceed() throws IOException {
    append(table, "east", 1L, 1L);
    var racing = new InterceptedTable(table);
    racing.beforeNextCommit(() -> new ColumnWidener().widen(load(), Set.of(PRICE), NO_LIMIT));

    assertThat(widener.widen(racing.table(), Set.of(PRICE, COUNT), NO_LIMIT)).isEmpty();

    assertRows(row("east", 1.0, 1.0));
    assertThat(dataFiles()).as("one file for each snapshot").hasSize(3);
  }

  @Test
  void findsACommitWhoseAnswerWasLost() {
    append(table, "east", 1L, 1L);
    var unlucky = new InterceptedTable(table);
    unlucky.onNextCommit(
        commit -> {
          commit.run();
          throw new CommitStateUnknownException(new IOException("504"));
        });

    assertThat(widener.widen(unlucky.table(), Set.of(PRICE), NO_LIMIT)).isEmpty();

    assertRows(row("east", 1.0, 1L));
    assertThat(load().snapshots()).hasSize(2);
  }

  @Test
  void keepsTheFilesOfACommitThatMayStillLand() {
    append(table, "east", 1L, 1L);
    var late = new ArrayList<Runnable>();
    var unlucky = new InterceptedTable(table);
    unlucky.onNextCommit(
        commit -> {
          late.add(commit);
          throw new CommitStateUnknownException(new IOException("timed out"));
        });

    assertThatThrownBy(() -> widener.widen(unlucky.table(), Set.of(PRICE), NO_LIMIT))
        .isInstanceOf(UnconfirmedCommitException.class);
    late.get(0).run();

    assertRows(row("east", 1.0, 1L));
  }

  @Test
  void refusesAnInexactIntegerAndRemembersIt() throws IOException {
    append(table, "east", 1L, (1L << 53) + 1);
    var refusal = Map.of(COUNT, Refusal.INEXACT_VALUE);

    assertThat(widener.widen(table, Set.of(PRICE, COUNT), NO_LIMIT)).isEqualTo(refusal);

    assertRows(row("east", 1.0, (1L << 53) + 1));
    assertThat(dataFiles()).hasSize(2);
    for (Path file : dataFiles()) {
      Files.delete(file);
    }
    assertThat(widener.widen(load(), Set.of(COUNT), NO_LIMIT)).isEqualTo(refusal);
  }

  @Test
  void refusesByMetadataAlone() {
    append(table, "east", 1L, 1L);
    assertThat(widener.widen(table, Set.of(PRICE), 100))
        .isEqualTo(Map.of(PRICE, Refusal.TABLE_TOO_LARGE));

    table.updateSpec().addField("price").commit();
    table.replaceSortOrder().asc("count").commit();
    table
        .updateSchema()
        .allowIncompatibleChanges()
        .addRequiredColumn("id", LongType.get())
        .setIdentifierFields("id")
        .commit();

    assertThat(widener.widen(table, Set.of(PRICE, COUNT, 4), NO_LIMIT))
        .isEqualTo(
            Map.of(
                PRICE,
                Refusal.PARTITION_COLUMN,
                COUNT,
                Refusal.SORT_COLUMN,
                4,
                Refusal.KEY_COLUMN));
    assertThat(load().snapshots()).hasSize(1);
  }

  @Test
  void repairsATableRolledBackPastItsWidenings() {
    append(table, "east", 1L, 1L);
    long beforeBoth = table.currentSnapshot().snapshotId();
    widener.widen(table, Set.of(PRICE), NO_LIMIT);
    long between = table.currentSnapshot().snapshotId();
    widener.widen(table, Set.of(COUNT), NO_LIMIT);

    for (long snapshot : List.of(between, beforeBoth)) {
      table.manageSnapshots().setCurrentSnapshot(snapshot).commit();
      append(table, "east", 2.5, 2.5);
      widener.repair(table);
      assertRows(row("east", 1.0, 1.0), row("east", 2.5, 2.5));
    }

    long repaired = table.currentSnapshot().snapshotId();
    widener.repair(table);
    assertThat(load().currentSnapshot().snapshotId()).isEqualTo(repaired);
    assertThat(Rows.read(IcebergGenerics.read(table).useSnapshot(beforeBoth)))
        .containsExactly(row("east", 1L, 1L));
  }

  private void create(Schema schema, PartitionSpec spec) {
    name = TableIdentifier.of("n" + UUID.randomUUID().toString().substring(0, 8), "orders");
    ((SupportsNamespaces) catalog()).createNamespace(name.namespace());
    table = catalog().createTable(name, schema, spec);
  }

  private Table load() {
    return catalog().loadTable(name);
  }

  private static DataFile append(Table table, Object... values) {
    return Rows.append(table, List.of(Rows.of(table.schema().asStruct(), values))).get(0);
  }

  private static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  private void assertRows(Object... rows) {
    assertThat(Rows.read(load())).containsExactlyInAnyOrder(rows);
  }

  private List<Path> dataFiles() throws IOException {
    try (var paths = Files.walk(Path.of(URI.create(table.location())))) {
      return paths.filter(path -> path.toString().endsWith(".parquet")).toList();
    }
  }

  private DeleteFile firstRowOf(DataFile file) throws IOException {
    var writer = deletesBeside(file).<Record>buildPositionWriter();
    try (writer) {
      writer.write(PositionDelete.<Record>create().set(file.location(), 0));
    }
    return writer.toDeleteFile();
  }

  private DeleteFile whereCountIs(long count, DataFile neighbour) throws IOException {
    Schema key = table.schema().select("count");
    var writer =
        deletesBeside(neighbour)
            .rowSchema(key)
            .equalityFieldIds(COUNT)
            .createWriterFunc(GenericParquetWriter::create)
            .<Record>buildEqualityWriter();
    try (writer) {
      writer.write(Rows.of(key.asStruct(), count));
    }
    return writer.toDeleteFile();
  }

  private Parquet.DeleteWriteBuilder deletesBeside(DataFile file) {
    return Parquet.writeDeletes(new NewFiles(table).create(table.spec(), file.partition()))
        .withSpec(table.spec())
        .withPartition(file.partition());
  }
}
