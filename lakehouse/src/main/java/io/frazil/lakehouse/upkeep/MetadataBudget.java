package io.frazil.lakehouse.upkeep;

import io.frazil.catalog.profile.Profile;
import io.frazil.lakehouse.rules.TableRules;
import java.time.Duration;

/** How much history a table's metadata has room for, and what follows when it has more. */
final class MetadataBudget {
  /** Every commit and every query loads the whole file. */
  private static final long BUDGET_BYTES = 5_000_000;

  /** Stands in for the limit of a catalog that has none: more would strain a broker's heap. */
  private static final long PRACTICAL_LIMIT_BYTES = 50_000_000;

  private static final int MAX_HISTORY_HOURS = 72;

  /** A service does not say how often it expires snapshots. This is how late it may be. */
  private static final int EXPIRY_DELAY_HOURS = 6;

  /** Leaves room for the service's own snapshots, and for totals that gain digits. */
  private static final double PLANNED_SHARE = 0.95;

  private static final long SHORTEST_INTERVAL_MILLIS = 1000;

  private final Profile profile;
  private final long limitBytes;
  private final long budgetBytes;

  MetadataBudget(Profile profile) {
    this.profile = profile;
    limitBytes = profile.metadataLimitBytes().orElse(PRACTICAL_LIMIT_BYTES);
    budgetBytes = Math.min(BUDGET_BYTES, limitBytes / 2);
  }

  /** The age at which snapshots must expire. A service counts it in whole hours, from 1. */
  int historyHours(MetadataSize size, TableRules rules) {
    long oursPerHour = Duration.ofHours(1).toMillis() / plannedMillis(rules.commitInterval());
    long bytesPerHour = size.bytesPerSnapshot() * Math.max(oursPerHour, size.snapshotsInLastHour());
    long fit = (long) (PLANNED_SHARE * (budgetBytes - size.fixedBytes()) / bytesPerHour);
    long wanted = Math.min(MAX_HISTORY_HOURS, rules.historyAge().toHours());
    return (int) Math.max(1, Math.min(wanted, fit - EXPIRY_DELAY_HOURS));
  }

  /**
   * Past the budget, the interval grows geometrically with the size. It reaches its longest a third
   * of the way to the limit, which leaves years to use up the rest of 50 MB.
   */
  Duration commitInterval(long bytes, Duration wanted) {
    if (bytes <= budgetBytes) {
      return wanted;
    }
    double share = Math.min(1, 3.0 * (bytes - budgetBytes) / (limitBytes - budgetBytes));
    double from = (double) plannedMillis(wanted);
    double longest = (double) TableRules.MAX_COMMIT_INTERVAL.toMillis();
    return Duration.ofSeconds((long) Math.ceil(from * Math.pow(longest / from, share) / 1000));
  }

  /** Past its limit a catalog refuses even the commit that would shrink the table's metadata. */
  boolean isNearlyFull(long bytes) {
    return profile.metadataLimitBytes().isPresent() && bytes > limitBytes / 10 * 9;
  }

  long budgetBytes() {
    return budgetBytes;
  }

  private static long plannedMillis(Duration interval) {
    return Math.max(SHORTEST_INTERVAL_MILLIS, interval.toMillis());
  }
}
