package io.frazil.lakehouse.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.frazil.catalog.Catalogs;
import io.frazil.catalog.TableCatalog;
import io.frazil.catalog.profile.Profile;
import io.frazil.catalog.profile.ServiceMaintenance;
import io.frazil.lakehouse.LakehouseConfig;
import io.frazil.lakehouse.fence.FencedOperations;
import io.frazil.lakehouse.ledger.TableUpkeep;
import io.frazil.lakehouse.progress.PartitionOffsets;
import io.frazil.lakehouse.progress.Progress;
import io.frazil.lakehouse.rules.TableRules;
import io.frazil.lakehouse.schema.SystemColumns;
import io.frazil.testkit.ManualClock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.util.JsonUtil;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Thirty days of a busy table on S3 Tables, in virtual time. Every snapshot is a copy of one that a
 * real commit made, and goes into Iceberg's own metadata, an hour of them at a time.
 */
class MonthOfCommitsTest implements ServiceMaintenance {
  private static final TableIdentifier NAME = TableIdentifier.of("kafka", "orders");
  private static final int HOURS = 30 * 24;
  private static final int HOURS_BETWEEN_EXPIRIES = 6;
  private static final int COMPACTIONS_PER_HOUR = 2;

  /** As long as a bucket's name can be. */
  private static final String LOCATION = "s3://" + "x".repeat(53) + "--table-s3";

  /** Iceberg refuses snapshots from the future. */
  private final ManualClock clock = new ManualClock(Instant.now().minus(Duration.ofDays(31)));

  private final Random random = new Random(1);
  private final TableRules rules =
      TableRules.of(
          "orders", Map.of(), LakehouseConfig.withDefaultsOf(Profile.S3_TABLES, Map.of()));
  private Catalogs catalogs;
  private Table seed;
  private ObjectNode template;
  private TableMetadata metadata;
  private MetadataWatch watch;

  private boolean permitted = true;
  private int historyHours = 120;
  private int historyChanges;
  private long commits;
  private long peakBytes;

  @BeforeEach
  void commitOnce(@TempDir Path directory) {
    catalogs = Catalogs.inDirectory(directory);
    var spec = SystemColumns.defaultSpec(SystemColumns.initialSchema());
    seed = catalogs.tables().create(NAME, spec, Map.of("frazil.topic", "orders"));
    TableMetadata empty = FencedOperations.metadataOf(seed);
    var file =
        DataFiles.builder(seed.spec())
            .withPath(LOCATION + "/data/1.parquet")
            .withRecordCount(1_000_000)
            .withFileSizeInBytes(50_000_000)
            .build();
    Progress.commit(
        seed,
        Uuid.randomUuid(),
        UUID.randomUUID().toString(),
        PartitionOffsets.ZERO,
        List.of(file));
    metadata = empty.replaceProperties(seed.properties());
    String json = SnapshotParser.toJson(seed.currentSnapshot()).replace(seed.location(), LOCATION);
    template = (ObjectNode) JsonUtil.parse(json, node -> node);
    var catalog =
        new TableCatalog(catalogs::catalog, Profile.S3_TABLES, Optional.empty(), Optional.of(this));
    watch = new MetadataWatch(catalog, clock);
  }

  @AfterEach
  void close() {
    catalogs.close();
  }

  @Test
  void staysUnder5MbAtTheDefaultInterval() {
    TableUpkeep upkeep = runMonth(true);

    assertThat(commits).isEqualTo(86_400);
    assertThat(peakBytes).as("as much history as fits").isBetween(4_500_000L, 5_000_000L);
    assertThat(historyChanges).isLessThan(10);
    assertThat(upkeep.warnings()).isEmpty();
  }

  @Test
  void staysFarFromTheLimitWithoutThePermission() {
    permitted = false;

    TableUpkeep upkeep = runMonth(true);

    assertThat(peakBytes).isLessThan(10_000_000);
    assertThat(upkeep.commitIntervalMillis()).isBetween(31_000L, 120_000L);
    assertThat(upkeep.warnings()).hasSize(2);
  }

  @Test
  void staysFarFromTheLimitWhenNothingExpires() {
    TableUpkeep upkeep = runMonth(false);

    assertThat(peakBytes).isLessThan(20_000_000);
    assertThat(upkeep.warnings()).singleElement().asString().contains("only every");
  }

  @Override
  public void keepSnapshots(TableIdentifier table, int hours) {
    if (!permitted) {
      throw new ForbiddenException("Denied");
    }
    historyHours = hours;
    historyChanges++;
  }

  @Override
  public List<Job> jobs(TableIdentifier table) {
    return List.of();
  }

  private TableUpkeep runMonth(boolean expiring) {
    TableMetadata largest = metadata;
    long nextCommit = clock.millis();
    for (int hour = 1; hour <= HOURS; hour++) {
      var table =
          new BaseTable(
              new StaticTableOperations(metadata, seed.io(), seed.locationProvider()), "orders");
      watch.observe(NAME, table, rules);
      TableMetadata.Builder next = TableMetadata.buildFrom(metadata);
      if (expiring && hour % HOURS_BETWEEN_EXPIRIES == 0) {
        long cutoff = clock.instant().minus(Duration.ofHours(historyHours)).toEpochMilli();
        next.removeSnapshots(
            metadata.snapshots().stream().filter(s -> s.timestampMillis() < cutoff).toList());
      }
      clock.advance(Duration.ofHours(1));
      for (; nextCommit < clock.millis(); commits++) {
        addSnapshot(next, nextCommit);
        nextCommit += watch.commitInterval(rules.commitInterval()).toMillis();
      }
      for (int i = 0; i < COMPACTIONS_PER_HOUR; i++) {
        addSnapshot(next, clock.millis());
      }
      metadata =
          next.discardChanges()
              .withMetadataLocation(LOCATION + "/metadata/" + new UUID(0, hour) + ".metadata.json")
              .build();
      largest = metadata.snapshots().size() >= largest.snapshots().size() ? metadata : largest;
      peakBytes = Math.max(peakBytes, MetadataSize.of(metadata, clock.instant()).bytes());
    }
    long exact = exactBytes(largest);
    assertThat(MetadataSize.of(largest, clock.instant()).bytes())
        .as("the estimate")
        .isCloseTo(exact, withinPercentage(1));
    peakBytes = Math.max(peakBytes, exact);
    TableUpkeep upkeep = watch.upkeep().orElseThrow();
    System.out.printf(
        "%,d commits, at most %,d bytes, %d h of history, finally every %d s%n",
        commits, peakBytes, historyHours, upkeep.commitIntervalMillis() / 1000);
    return upkeep;
  }

  /** Commits one at a time would each have left an entry in the snapshot log. */
  private static long exactBytes(TableMetadata table) {
    var json = (ObjectNode) JsonUtil.parse(TableMetadataParser.toJson(table), node -> node);
    ArrayNode log = json.putArray("snapshot-log");
    for (Snapshot snapshot : table.snapshots()) {
      log.addObject()
          .put("timestamp-ms", snapshot.timestampMillis())
          .put("snapshot-id", snapshot.snapshotId());
    }
    return TableMetadataParser.toJson(TableMetadataParser.fromJson(json)).length();
  }

  private void addSnapshot(TableMetadata.Builder table, long millis) {
    long number = template.get("sequence-number").asLong() + 1;
    template.set("parent-snapshot-id", template.get("snapshot-id"));
    template.put("snapshot-id", random.nextLong(Long.MAX_VALUE));
    template.put("sequence-number", number).put("timestamp-ms", millis);
    ((ObjectNode) template.get("summary"))
        .put("total-records", Long.toString(number * 1_000_000))
        .put("total-files-size", Long.toString(number * 50_000_000))
        .put("total-data-files", Long.toString(number));
    Snapshot snapshot = SnapshotParser.fromJson(template.toString());
    table.setBranchSnapshot(snapshot, "main");
  }
}
