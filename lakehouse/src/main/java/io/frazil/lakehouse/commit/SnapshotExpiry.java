package io.frazil.lakehouse.commit;

import io.frazil.lakehouse.fence.FencedOperations;
import io.frazil.lakehouse.rules.TableRules;
import java.time.Clock;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Bounds the history of the tables that we created. */
public final class SnapshotExpiry {
  /** History overshoots by a twentieth, so that one commit expires many snapshots. */
  private static final int SLACK_DIVISOR = 20;

  private final Clock clock;

  public SnapshotExpiry(Clock clock) {
    this.clock = clock;
  }

  /** Snapshots that a user's tag or branch needs never expire. */
  public void expire(Table table, TableRules rules) {
    TableMetadata metadata = FencedOperations.metadataOf(table);
    List<Long> times =
        metadata.snapshots().stream().map(Snapshot::timestampMillis).sorted().toList();
    if (times.size() <= 1
        || !CatalogTables.isOurs(table)
        || !metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      return;
    }
    long maxAge = rules.historyAge().toMillis();
    int surplus = times.size() - rules.historySnapshots();
    long olderThan = Long.MIN_VALUE;
    if (times.get(0) < clock.millis() - maxAge) {
      olderThan = clock.millis() - maxAge + maxAge / SLACK_DIVISOR;
    }
    if (surplus > rules.historySnapshots() / SLACK_DIVISOR) {
      olderThan = Math.max(olderThan, times.get(surplus));
    }
    Table pinned = FencedOperations.pin(table);
    if (olderThan == Long.MIN_VALUE
        || pinned.expireSnapshots().expireOlderThan(olderThan).apply().isEmpty()) {
      return;
    }
    pinned.expireSnapshots().expireOlderThan(olderThan).cleanExpiredMetadata(true).commit();
  }
}
