package io.frazil.lakehouse.parquet;

import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Places new data files in a table's location, and deletes those that end up unused. */
public final class NewFiles {
  private static final Logger LOG = LoggerFactory.getLogger(NewFiles.class);

  /** File systems refuse longer names. The directory of a partition is only a courtesy. */
  private static final int MAX_PARTITION_PATH = 255;

  private final Table table;
  private final OutputFileFactory factory;
  private final Set<String> unclaimed = new HashSet<>();

  public NewFiles(Table table) {
    this.table = table;
    this.factory = OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PARQUET).build();
  }

  public OutputFile create(PartitionSpec spec, StructLike partition) {
    boolean flat =
        spec.isUnpartitioned() || spec.partitionToPath(partition).length() > MAX_PARTITION_PATH;
    OutputFile file =
        (flat ? factory.newOutputFile() : factory.newOutputFile(spec, partition))
            .encryptingOutputFile();
    unclaimed.add(file.location());
    return file;
  }

  /** Spares a file that the table refers to, or may come to. */
  public void keep(String location) {
    unclaimed.remove(location);
  }

  /** Deletes every file that was not kept. A failure leaves orphans, which harm no reader. */
  public void deleteUnclaimed() {
    // An interrupted thread could not reach the store.
    boolean interrupted = Thread.interrupted();
    try {
      unclaimed.forEach(table.io()::deleteFile);
    } catch (RuntimeException e) {
      LOG.warn("Could not delete the unused files of {}: {}", table.name(), e.toString());
    } finally {
      unclaimed.clear();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
