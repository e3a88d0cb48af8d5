package io.frazil.lakehouse.upkeep;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;

/**
 * The size of a table's metadata file, from a sample of its snapshots.
 *
 * @param fixedBytes all that does not expire with snapshots
 * @param snapshotsInLastHour by every writer, and by the catalog's own compaction
 */
record MetadataSize(
    long fixedBytes, long bytesPerSnapshot, int snapshots, long snapshotsInLastHour) {
  private static final int SAMPLES = 32;
  private static final int SNAPSHOT_LOG_ENTRY_BYTES = 66;

  /** The header, the partition spec, and a full list of earlier metadata files. */
  private static final int FRAME_BYTES = 5000;

  static MetadataSize of(TableMetadata table, Instant now) {
    List<Snapshot> snapshots = table.snapshots();
    int samples = Math.min(SAMPLES, snapshots.size());
    double snapshotBytes =
        IntStream.range(0, samples)
            .mapToObj(i -> snapshots.get(snapshots.size() - 1 - i * snapshots.size() / samples))
            .mapToInt(snapshot -> SnapshotParser.toJson(snapshot, false).length())
            .average()
            .orElse(0);
    long schemaBytes =
        table.schemas().stream().mapToLong(schema -> SchemaParser.toJson(schema).length()).sum();
    long hourAgo = now.minus(Duration.ofHours(1)).toEpochMilli();
    return new MetadataSize(
        FRAME_BYTES + schemaBytes + table.properties().toString().length(),
        (long) Math.ceil(snapshotBytes) + SNAPSHOT_LOG_ENTRY_BYTES,
        snapshots.size(),
        snapshots.stream().filter(snapshot -> snapshot.timestampMillis() > hourAgo).count());
  }

  long bytes() {
    return fixedBytes + bytesPerSnapshot * snapshots;
  }
}
