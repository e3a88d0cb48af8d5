package io.frazil.lakehouse.upkeep;

import io.frazil.catalog.TableCatalog;
import io.frazil.catalog.profile.Profile.Trait;
import io.frazil.catalog.profile.ServiceMaintenance;
import io.frazil.catalog.profile.ServiceMaintenance.Job;
import io.frazil.lakehouse.commit.CatalogTables;
import io.frazil.lakehouse.commit.TableProblemException;
import io.frazil.lakehouse.fence.FencedOperations;
import io.frazil.lakehouse.ledger.TableUpkeep;
import io.frazil.lakehouse.rules.TableRules;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the metadata of one table for its committer. One thread at a time. */
public final class MetadataWatch {
  private static final Logger LOG = LoggerFactory.getLogger(MetadataWatch.class);

  private static final Duration REVIEW_INTERVAL = Duration.ofMinutes(5);

  /** A table that gains or loses this many is reviewed sooner. */
  private static final int SNAPSHOTS_PER_REVIEW = 100;

  private final TableCatalog catalog;
  private final MetadataBudget budget;
  private final Clock clock;

  private Optional<TableUpkeep> upkeep = Optional.empty();
  private Instant reviewAt = Instant.MIN;
  private int reviewedSnapshots;
  private String tableUuid = "";
  private @Nullable Integer historyHours;
  private Warnings logged = new Warnings();

  public MetadataWatch(TableCatalog catalog, Clock clock) {
    this.catalog = catalog;
    this.budget = new MetadataBudget(catalog.profile());
    this.clock = clock;
  }

  /** What the last review found. */
  public Optional<TableUpkeep> upkeep() {
    return upkeep;
  }

  /** How often the table may be committed to. */
  public Duration commitInterval(Duration wanted) {
    return budget.commitInterval(bytes(), wanted);
  }

  /** Forgets the last review, since the topic's rules or its table have changed. */
  public void reset() {
    upkeep = Optional.empty();
    reviewAt = Instant.MIN;
  }

  /** Reviews the table unless that was done lately. A service's failure becomes a warning. */
  public void observe(TableIdentifier name, Table table, TableRules rules) {
    TableMetadata metadata = FencedOperations.metadataOf(table);
    if (!metadata.uuid().equals(tableUuid)) {
      tableUuid = metadata.uuid();
      historyHours = null;
      reset();
    }
    int snapshots = metadata.snapshots().size();
    if (snapshots > 0
        && (isReviewDue() || Math.abs(snapshots - reviewedSnapshots) >= SNAPSHOTS_PER_REVIEW)) {
      upkeep = Optional.of(review(name, table, rules));
      reviewAt = clock.instant().plus(REVIEW_INTERVAL);
      reviewedSnapshots = snapshots;
    }
  }

  /** Loads a table that gets no commits if its warnings may be out of date. */
  public void refreshWarnings(TableIdentifier name, TableRules rules) {
    if (isReviewDue() && upkeep.filter(found -> !found.warnings().isEmpty()).isPresent()) {
      try {
        lookAgain(name, rules);
      } catch (RuntimeException e) {
        LOG.debug("The warnings about {} stand, since it cannot be loaded", name, e);
      }
    }
  }

  /** Throws while more commits could take the table past the catalog's limit. */
  public void checkRoom(TableIdentifier name, TableRules rules) {
    if (budget.isNearlyFull(bytes()) && isReviewDue()) {
      lookAgain(name, rules);
    }
    if (budget.isNearlyFull(bytes())) {
      throw new TableProblemException(
          ("The metadata of %s is %s, near the size at which %s refuses a table for good. Commits"
                  + " wait until its snapshots have expired.")
              .formatted(name, megabytes(bytes()), catalog.profile().name()));
    }
  }

  private void lookAgain(TableIdentifier name, TableRules rules) {
    reviewAt = clock.instant().plus(REVIEW_INTERVAL);
    Optional<Table> table = catalog.find(name);
    reset();
    table.ifPresent(found -> observe(name, found, rules));
  }

  private TableUpkeep review(TableIdentifier name, Table table, TableRules rules) {
    var warnings = new Warnings();
    boolean ours = CatalogTables.isOurs(table);
    if (ours && catalog.profile().has(Trait.EXPIRES_SNAPSHOTS)) {
      warnings.attempt(
          "Cannot remove the old schemas of " + name + ".", () -> UnusedSchemas.remove(table));
    }
    TableMetadata metadata = FencedOperations.metadataOf(table);
    MetadataSize size = MetadataSize.of(metadata, clock.instant());
    List<String> blockers = catalog.profile().expiryBlockers(metadata);
    if (!blockers.isEmpty()) {
      warnings.add(
          "blocked",
          "%s expires no snapshot of %s until you remove %s."
              .formatted(catalog.profile().name(), name, String.join(" and ", blockers)));
    }
    List<Job> jobs = new ArrayList<>();
    if (catalog.maintenance().isPresent()) {
      ServiceMaintenance service = catalog.maintenance().get();
      if (ours) {
        warnings.attempt(
            "Cannot bound the snapshot history of " + name + ".",
            () -> keepHistory(service, name, budget.historyHours(size, rules)));
      }
      warnings.attempt(
          "Cannot tell how maintenance of " + name + " goes.",
          () -> jobs.addAll(service.jobs(name)));
    }
    List<Job> failed = jobs.stream().filter(Job::hasFailed).toList();
    for (Job job : failed) {
      warnings.add(
          job.name(), "The job %s failed on %s: %s".formatted(job.name(), name, job.failure()));
    }
    Duration interval = budget.commitInterval(size.bytes(), rules.commitInterval());
    if (interval.compareTo(rules.commitInterval()) > 0) {
      warnings.add(
          "stretched",
          "The metadata of %s is %s, so it is committed only every %d s until that is under %s."
              .formatted(
                  name,
                  megabytes(size.bytes()),
                  interval.toSeconds(),
                  megabytes(budget.budgetBytes())));
    }
    warnings.logNewsSince(logged, name);
    logged = warnings;
    Map<String, String> statuses = new TreeMap<>();
    jobs.forEach(job -> statuses.put(job.name(), job.status()));
    return new TableUpkeep(
        size.bytes(), interval.toMillis(), historyHours, statuses, failed.size(), warnings.list());
  }

  /** Less history is asked for at once; more, only when it is worth a call. */
  private void keepHistory(ServiceMaintenance service, TableIdentifier name, int hours) {
    if (historyHours == null || hours < historyHours || hours > historyHours + historyHours / 20) {
      service.keepSnapshots(name, hours);
      historyHours = hours;
      LOG.info("The table {} keeps {} h of snapshots", name, hours);
    }
  }

  private boolean isReviewDue() {
    return !clock.instant().isBefore(reviewAt);
  }

  private long bytes() {
    return upkeep.map(TableUpkeep::metadataBytes).orElse(0L);
  }

  private static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MB", bytes / 1e6);
  }
}
