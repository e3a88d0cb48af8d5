package io.frazil.lakehouse.parquet;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.catalog.Catalogs;
import io.frazil.lakehouse.column.RowBuffer;
import io.frazil.lakehouse.column.ValueColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFileWriterTest {
  private static final long DAY_MICROS = 86_400_000_000L;
  private static final Schema TIMED =
      new Schema(required(1, "id", LongType.get()), optional(2, "at", TimestampType.withZone()));
  private static final PartitionSpec BY_DAY = PartitionSpec.builderFor(TIMED).day("at").build();
  private static final Schema TEXT = new Schema(optional(1, "text", StringType.get()));

  private final MemoryTables tables = new MemoryTables();
  private final Random random = new Random(1);
  @TempDir Path directory;

  @AfterEach
  void dropTables() {
    tables.close();
  }

  @Test
  void rowsSpreadOverThousandsOfDaysAreFoundByDay() {
    Table table = tables.create(TIMED, BY_DAY, Map.of());
    List<Record> rows =
        LongStream.range(0, 40_000).mapToObj(i -> timed(i, i % 4000 * DAY_MICROS + i)).toList();

    assertThat(Rows.append(table, rows)).hasSize(4000).allMatch(file -> file.recordCount() == 10);

    for (long day : new long[] {0, 1234, 3999}) {
      var thatDay =
          Expressions.and(
              Expressions.greaterThanOrEqual("at", day * DAY_MICROS),
              Expressions.lessThan("at", (day + 1) * DAY_MICROS));
      assertThat(Rows.read(IcebergGenerics.read(table).where(thatDay)))
          .isEqualTo(
              Rows.comparable(
                  rows.stream().filter(row -> (long) row.get(0) % 4000 == day).toList()));
    }
  }

  @Test
  void aPartitionKeepsOneFileThroughManyRowGroups() {
    Table table = tables.create(TIMED, BY_DAY, Map.of());
    try (var writer = new DataFileWriter(table, TIMED, 20_000)) {
      for (long i = 0; i < 10_000; i++) {
        Rows.add(writer.rows(), timed(i, i % 3 * DAY_MICROS));
      }
      assertThat(Rows.commit(table, writer.finish()))
          .hasSize(3)
          .allMatch(file -> file.splitOffsets().size() > 5);
    }
  }

  @Test
  void rollsFilesAtTheTablesTargetSize() {
    var small = Map.of(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "1000");
    Table table = tables.create(TIMED, BY_DAY, small);
    try (var writer = new DataFileWriter(table, TIMED, 20_000)) {
      LongStream.range(0, 5000).forEach(i -> Rows.add(writer.rows(), timed(i, i)));
      assertThat(Rows.commit(table, writer.finish())).hasSizeGreaterThan(2);
    }
    assertThat(Rows.read(table)).hasSize(5000);
  }

  @Test
  void dictionariesOverflowInTheMiddleOfAChunk() {
    var schema =
        new Schema(optional(1, "number", LongType.get()), optional(2, "text", StringType.get()));
    List<Record> rows =
        LongStream.range(0, 200_000)
            .map(i -> i < 50_000 ? i % 300 : i)
            .mapToObj(i -> Rows.of(schema.asStruct(), i, "v" + i))
            .toList();
    assertRoundTrip(tables.create(schema), rows);
  }

  @Test
  void droppedRowsLeaveNoTraceAmongManyDistinctStrings() {
    Table table = tables.create(TEXT);
    var kept = new ArrayList<Record>();
    try (var writer = new DataFileWriter(table, TEXT)) {
      RowBuffer rows = writer.rows();
      for (int i = 0; i < 30_000; i++) {
        int copies = random.nextInt(500) == 0 ? 2000 : random.nextInt(4);
        Record row = Rows.of(TEXT.asStruct(), ("v" + random.nextInt(2000)).repeat(copies));
        rows.beginRow();
        Rows.writeFields(rows.fields(), row, random);
        if (random.nextInt(5) == 0) {
          rows.dropRow();
        } else {
          rows.endRow();
          kept.add(row);
        }
      }
      Rows.commit(table, writer.finish());
    }
    assertThat(Rows.read(table)).isEqualTo(Rows.comparable(kept));
  }

  @Test
  void aListMayBeLongerThanAPage() {
    var schema = new Schema(optional(1, "list", ListType.ofOptional(2, LongType.get())));
    List<Long> many = LongStream.range(0, 100_000).mapToObj(i -> i % 7 == 0 ? null : i).toList();
    List<Record> rows =
        Arrays.asList(List.of(1L), many, null, List.of(), many, List.of(2L)).stream()
            .map(list -> Rows.of(schema.asStruct(), list))
            .toList();
    assertRoundTrip(tables.create(schema), rows);
  }

  @Test
  void veryLargeValuesAreKeptWholeAndFoundByFilters() {
    Table table =
        tables.create(
            TEXT,
            PartitionSpec.unpartitioned(),
            Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full"));
    List<String> texts =
        List.of("名".repeat(1 << 20), "m", "", "a".repeat(5 << 20), "é".repeat(3000));
    assertRoundTrip(table, texts.stream().map(text -> Rows.of(TEXT.asStruct(), text)).toList());

    for (String text : texts.subList(0, 3)) {
      assertThat(Rows.read(IcebergGenerics.read(table).where(Expressions.equal("text", text))))
          .hasSize(1);
    }
  }

  @Test
  void aSparseWideTableNeedsNoMemoryForItsNulls() {
    var schema =
        new Schema(
            IntStream.range(0, 2000)
                .mapToObj(i -> optional(i + 1, "c" + i, LongType.get()))
                .toList());
    Table table = tables.create(schema);
    try (var writer = new DataFileWriter(table, schema)) {
      RowBuffer rows = writer.rows();
      for (int i = 0; i < 200_000; i++) {
        rows.beginRow();
        ((ValueColumn) rows.column(1 + i % 2000)).setLong(i);
        rows.endRow();
      }
      assertThat(Rows.commit(table, writer.finish()).get(0).splitOffsets()).hasSize(1);
    }
    var scan = IcebergGenerics.read(table).select("c1999").where(Expressions.notNull("c1999"));
    assertThat(Rows.read(scan))
        .isEqualTo(LongStream.rangeClosed(1, 100).mapToObj(i -> List.of(i * 2000 - 1)).toList());
  }

  @Test
  void namesThatIcebergEscapesAlikeStayApart() {
    var schema = new Schema(optional(1, "1", LongType.get()), optional(2, "_1", StringType.get()));
    assertRoundTrip(tables.create(schema), List.of(Rows.of(schema.asStruct(), 1L, "one")));
  }

  @Test
  void filesAreAboutAsSmallAsIcebergs() throws IOException {
    var schema =
        new Schema(
            optional(1, "id", StringType.get()),
            optional(2, "millis", LongType.get()),
            optional(3, "kind", StringType.get()),
            optional(4, "url", StringType.get()),
            optional(5, "price", DoubleType.get()));
    var rows = new ArrayList<Record>();
    for (long i = 0; i < 60_000; i++) {
      rows.add(
          Rows.of(
              schema.asStruct(),
              new UUID(random.nextLong(), random.nextLong()).toString(),
              1_700_000_000_000L + 2 * i + random.nextInt(2),
              "kind" + random.nextInt(1 + random.nextInt(6)),
              "https://shop.example.com/item-" + random.nextInt(5000),
              random.nextInt(30_000) / 100.0));
    }
    Table table = tables.create(schema);

    DataFile ours = Rows.append(table, rows).get(0);

    long icebergs = Rows.writeWithIceberg(table, ours, rows).fileSizeInBytes();
    assertThat(ours.fileSizeInBytes()).isLessThan(icebergs * 102 / 100);
  }

  @Test
  void noRowsMakeNoFile() {
    try (var writer = new DataFileWriter(tables.create(TEXT), TEXT)) {
      writer.rows().beginRow();
      writer.rows().dropRow();
      assertThat(writer.finish()).isEmpty();
    }
  }

  @Test
  void aPartitionValueTooLongForADirectoryNameStillLands() {
    try (var catalogs = Catalogs.inDirectory(directory)) {
      Table table = onDisk(catalogs, TEXT, PartitionSpec.builderFor(TEXT).identity("text").build());
      assertRoundTrip(table, List.of(Rows.of(TEXT.asStruct(), "x".repeat(1000))));
    }
  }

  @Test
  void anInterruptLeavesNoFileBehind() throws IOException {
    try (var catalogs = Catalogs.inDirectory(directory)) {
      Table table = onDisk(catalogs, TIMED, BY_DAY);
      try (var writer = new DataFileWriter(table, TIMED, 20_000)) {
        LongStream.range(0, 5000).forEach(i -> Rows.add(writer.rows(), timed(i, i * 50_000_000)));
        assertThat(parquetFiles()).hasSize(3);

        Thread.currentThread().interrupt();
        assertThatThrownBy(writer::finish).isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(writer::finish).hasMessageContaining("earlier write failed");
      } finally {
        assertThat(Thread.interrupted()).isTrue();
      }
      assertThat(parquetFiles()).isEmpty();
    }
  }

  private List<Path> parquetFiles() throws IOException {
    try (var paths = Files.walk(directory)) {
      return paths.filter(path -> path.toString().contains(".parquet")).toList();
    }
  }

  private static Table onDisk(Catalogs catalogs, Schema schema, PartitionSpec spec) {
    var name = TableIdentifier.of("test", "rows");
    ((SupportsNamespaces) catalogs.catalog()).createNamespace(name.namespace());
    return catalogs.catalog().createTable(name, schema, spec);
  }

  private static Record timed(long id, long micros) {
    return Rows.of(TIMED.asStruct(), id, DateTimeUtil.timestamptzFromMicros(micros));
  }

  /** Compares without printing, since the rows are large. */
  private static void assertRoundTrip(Table table, List<Record> rows) {
    Rows.append(table, rows);
    assertThat(Rows.read(table).equals(Rows.comparable(rows))).as("read back equal").isTrue();
  }
}
