package io.frazil.testkit.aws;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Rewrites each partition of a table without deletes into one file, with Iceberg's own classes. */
final class Compaction {
  private Compaction() {}

  /** Returns how many files it replaced: none if a writer changed them meanwhile. */
  static int run(Table table) {
    Snapshot start = table.currentSnapshot();
    if (start == null) {
      return 0;
    }
    Schema schema = table.schema();
    Map<String, List<DataFile>> byPartition = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        byPartition
            .computeIfAbsent(task.spec().partitionToPath(task.partition()), p -> new ArrayList<>())
            .add(task.file());
      }
      byPartition.values().removeIf(files -> files.size() < 2);
      if (byPartition.isEmpty()) {
        return 0;
      }
      RewriteFiles rewrite =
          table
              .newRewrite()
              .validateFromSnapshot(start.snapshotId())
              .dataSequenceNumber(start.sequenceNumber());
      for (List<DataFile> files : byPartition.values()) {
        files.forEach(rewrite::deleteFile);
        rewrite.addFile(merge(table, schema, files));
      }
      rewrite.commit();
      return byPartition.values().stream().mapToInt(List::size).sum();
    } catch (ValidationException | CommitFailedException lostToWriter) {
      return 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DataFile merge(Table table, Schema schema, List<DataFile> files)
      throws IOException {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(location))
            .schema(schema)
            .createWriterFunc(GenericParquetWriter::create)
            .withSpec(table.spec())
            .withPartition(files.get(0).partition())
            .overwrite()
            .build();
    try (writer) {
      for (DataFile file : files) {
        try (CloseableIterable<Record> rows =
            Parquet.read(table.io().newInputFile(file))
                .project(schema)
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
                .build()) {
          rows.forEach(writer::write);
        }
      }
    }
    return writer.toDataFile();
  }
}
