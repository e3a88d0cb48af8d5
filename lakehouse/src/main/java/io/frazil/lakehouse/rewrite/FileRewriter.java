package io.frazil.lakehouse.rewrite;

import io.frazil.lakehouse.parquet.FileSchemas;
import io.frazil.lakehouse.parquet.NewFiles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.util.PartitionUtil;

/** Copies the live rows of data files into new ones that hold the widened columns as doubles. */
final class FileRewriter {
  /** Iceberg's default is a quarter of the broker's heap. */
  private static final int ROW_GROUP_BYTES = 16 << 20;

  private final TableMetadata table;
  private final FileIO io;
  private final NewFiles newFiles;
  private final Map<Integer, Integer> doubleIdByLongId;
  private final WideningHistory history;
  private final Schema widened;

  /** Widens the columns of {@code doubleIdByLongId}, and those that a file missed earlier. */
  FileRewriter(
      TableMetadata table, FileIO io, NewFiles newFiles, Map<Integer, Integer> doubleIdByLongId) {
    this.table = table;
    this.io = io;
    this.newFiles = newFiles;
    this.doubleIdByLongId = doubleIdByLongId;
    this.history = WideningHistory.of(table);
    this.widened = new Retyping(doubleIdByLongId, DoubleType.get()).applyTo(table.schema());
  }

  /** Merges files of one partition. The result is empty if all their rows were deleted. */
  Optional<DataFile> rewrite(List<FileScanTask> sources) {
    try {
      DataWriter<Record> writer = newWriter(sources.get(0));
      try (writer) {
        for (FileScanTask source : sources) {
          copy(source, writer);
        }
      }
      return Optional.of(writer.toDataFile()).filter(file -> file.recordCount() > 0);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot rewrite a data file: " + e.getMessage(), e);
    }
  }

  private DataWriter<Record> newWriter(FileScanTask first) throws IOException {
    return Parquet.writeData(newFiles.create(first.spec(), first.partition()))
        .schema(FileSchemas.withDistinctNames(widened))
        .setAll(table.properties())
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(ROW_GROUP_BYTES))
        .metricsConfig(MetricsConfig.from(table.properties(), widened, table.sortOrder()))
        .createWriterFunc(GenericParquetWriter::create)
        .withSpec(first.spec())
        .withPartition(first.partition())
        .overwrite()
        .build();
  }

  private void copy(FileScanTask source, DataWriter<Record> writer) throws IOException {
    Map<Integer, Integer> superseded = history.supersededIn(source.file());
    var asWritten = new Retyping(superseded, LongType.get());
    Schema schema = asWritten.applyTo(table.schema());
    var longIds = new HashSet<>(doubleIdByLongId.keySet());
    longIds.addAll(superseded.values());
    var converter = new LongsToDoubles(schema, longIds);

    var deletes = new GenericDeleteFilter(io, source, schema, schema);
    ReadBuilder<Record, Object> reader =
        FormatModelRegistry.readBuilder(
            source.file().format(), Record.class, io.newInputFile(source.file()));
    // An imported file may lack its partition columns. A nested constant would revive a null
    // struct.
    var constants =
        new HashMap<Integer, Object>(
            PartitionUtil.constantsMap(source, IdentityPartitionConverters::convertConstant));
    constants.keySet().removeIf(id -> schema.asStruct().field(id) == null);
    reader.project(deletes.requiredSchema()).idToConstant(constants);
    asWritten.applyToNameMapping(table).ifPresent(reader::withNameMapping);
    try (CloseableIterable<Record> rows = deletes.filter(reader.build())) {
      for (Record row : rows) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("Interrupted while rewriting data files.");
        }
        writer.write(converter.convert(row));
      }
    }
  }
}
