package io.frazil.lakehouse.parquet;

import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.TypeUtil;

/**
 * How many data files one conversion, or one commit, may list. Each is held in memory with the
 * statistics of its columns, and a few kilobytes of records can fall into thousands of partitions.
 */
public record FileLimit(int files) {
  /** Each takes about 500 bytes. */
  private static final int MAX_COLUMN_STATISTICS = 200_000;

  /** A file's location and partition weigh as much as this many columns. */
  private static final int FILE_OVERHEAD = 10;

  /** The rows fall into too many partitions. Fewer rows at a time will do. */
  public static final class ExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private ExceededException(int files) {
      super("The rows need more than " + files + " files.");
    }
  }

  public static FileLimit of(Schema schema) {
    int columns =
        Math.min(
            TypeUtil.getProjectedIds(schema).size(),
            TableProperties.METRICS_MAX_INFERRED_COLUMN_DEFAULTS_DEFAULT);
    return new FileLimit(MAX_COLUMN_STATISTICS / (FILE_OVERHEAD + columns));
  }

  public boolean allows(int count) {
    return count <= files;
  }

  void check(int count) {
    if (!allows(count)) {
      throw new ExceededException(files);
    }
  }
}
