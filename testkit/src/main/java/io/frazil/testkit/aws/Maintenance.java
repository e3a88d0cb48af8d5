package io.frazil.testkit.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.frazil.testkit.aws.TableStore.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** What S3 Tables does to its tables behind the writer's back, and its controls. Tests step it. */
public final class Maintenance {
  private static final String COMPACTION = "icebergCompaction";
  private static final String EXPIRY = "icebergSnapshotManagement";
  private static final String REMOVAL = "icebergUnreferencedFileRemoval";
  private static final int DEFAULT_HISTORY_HOURS = 120;

  private record Job(String tableUuid, String name) {}

  private final TableStore store;
  private final Map<String, Integer> historyHoursByUuid = new ConcurrentHashMap<>();
  private final Map<Job, Map<String, String>> statuses = new ConcurrentHashMap<>();

  Maintenance(TableStore store) {
    this.store = store;
  }

  /** The age at which the table's snapshots expire. */
  public int historyHours(String table) {
    return historyHours(store.get(TableIdentifier.parse(table)));
  }

  /** Merges the files of each partition, and returns how many it replaced. */
  public int compact() {
    int replaced = 0;
    for (Stored table : store.all()) {
      replaced += Compaction.run(table.asTable());
      succeeded(table, COMPACTION);
    }
    return replaced;
  }

  /** Expires the snapshots that are too old at {@code now}, and returns how many. */
  public int expireSnapshots(Instant now) {
    int expired = 0;
    for (Stored table : store.all()) {
      TableMetadata before = table.metadata;
      if (before.refs().size() > 1
          || !before.propertyAsBoolean("gc.enabled", true)
          || before.properties().containsKey("history.expire.max-snapshot-age-ms")
          || before.properties().containsKey("history.expire.min-snapshots-to-keep")) {
        statuses.put(
            new Job(before.uuid(), EXPIRY),
            Map.of("status", "Failed", "failureMessage", "User-defined references or retention."));
        continue;
      }
      Table view = table.asTable();
      long cutoff = now.minus(Duration.ofHours(historyHours(table))).toEpochMilli();
      var expiry =
          view.expireSnapshots()
              .expireOlderThan(cutoff)
              .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
      expiry.commit();
      expired +=
          (int)
              before.snapshots().stream()
                  .filter(s -> view.snapshot(s.snapshotId()) == null)
                  .count();
      succeeded(table, EXPIRY);
    }
    return expired;
  }

  /**
   * Removes every file that no snapshot refers to, as if days had passed, and returns how many. No
   * writer may be in the middle of a commit.
   */
  public int removeUnreferencedFiles() {
    int removed = 0;
    for (Stored table : store.all()) {
      synchronized (table) {
        Set<String> unreferenced = new HashSet<>();
        store
            .files
            .listPrefix(table.metadata.location() + "/")
            .forEach(f -> unreferenced.add(f.location()));
        unreferenced.removeAll(referencedFiles(table.metadata));
        unreferenced.removeIf(location -> location.endsWith("/"));
        unreferenced.forEach(store.files::deleteFile);
        removed += unreferenced.size();
      }
      succeeded(table, REMOVAL);
    }
    return removed;
  }

  /** PutTableMaintenanceConfiguration and GetTableMaintenanceJobStatus. */
  Answer serve(Call call, Iam.Caller caller, S3TablesDialect dialect) {
    List<String> path = call.segments();
    if (path.size() < 5 || !path.get(1).equals(dialect.warehouse())) {
      throw Refusal.badRequest("No such table bucket or operation.");
    }
    String arn = dialect.tableArn(path.get(2), path.get(3));
    var name = TableIdentifier.of(path.get(2), path.get(3));
    String route = call.method + " " + String.join("/", path.subList(4, path.size()));
    if (route.equals("GET maintenance-job-status")) {
      caller.needs("s3tables:GetTableMaintenanceJobStatus", arn);
      Stored table = store.get(name);
      return Answer.json(
          Map.of(
              "tableARN",
              arn,
              "status",
              Map.of(
                  COMPACTION, status(table, COMPACTION),
                  EXPIRY, status(table, EXPIRY),
                  REMOVAL, status(table, REMOVAL))));
    } else if (route.equals("PUT maintenance/" + EXPIRY)) {
      caller.needs("s3tables:PutTableMaintenanceConfiguration", arn);
      JsonNode settings = call.json().at("/value/settings/" + EXPIRY);
      int hours = settings.path("maxSnapshotAgeHours").asInt();
      if (hours < 1 || settings.path("minSnapshotsToKeep").asInt() < 1) {
        throw Refusal.badRequest("Both settings must be at least 1.");
      }
      historyHoursByUuid.put(store.get(name).metadata.uuid(), hours);
      return Answer.noContent();
    }
    throw Refusal.badRequest(route + " is not supported.");
  }

  private Set<String> referencedFiles(TableMetadata table) {
    Set<String> files = new HashSet<>(Set.of(table.metadataFileLocation()));
    for (Snapshot snapshot : table.snapshots()) {
      files.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.dataManifests(store.files)) {
        if (files.add(manifest.path())) {
          ManifestFiles.readPaths(manifest, store.files, table.specsById()).forEach(files::add);
        }
      }
    }
    return files;
  }

  private int historyHours(Stored table) {
    return historyHoursByUuid.getOrDefault(table.metadata.uuid(), DEFAULT_HISTORY_HOURS);
  }

  private Map<String, String> status(Stored table, String job) {
    return statuses.getOrDefault(
        new Job(table.metadata.uuid(), job), Map.of("status", "Not_Yet_Run"));
  }

  private void succeeded(Stored table, String job) {
    statuses.put(new Job(table.metadata.uuid(), job), Map.of("status", "Successful"));
  }
}
