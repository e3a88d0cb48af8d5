package io.frazil.lakehouse.pipeline;

import io.frazil.lakehouse.commit.TableProblemException;
import io.frazil.lakehouse.ledger.Ledger;
import io.frazil.lakehouse.ledger.Range;
import io.frazil.lakehouse.plan.RangePlanner;
import io.frazil.lakehouse.progress.PartitionOffsets;
import io.frazil.lakehouse.rules.TableRules;
import io.frazil.lakehouse.upkeep.MetadataWatch;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;

/**
 * Takes one topic's backlog to its table. Full ranges are planned as soon as they exist. Once per
 * interval the rest is planned too, which is the cut; when all before the cut is staged, it is
 * committed.
 */
final class CommitCycle {
  private final Stages stages;
  private final MetadataWatch metadata;
  private final RangePlanner planner;
  private PartitionOffsets plannedEnd = PartitionOffsets.ZERO;
  private Optional<PartitionOffsets> cut = Optional.empty();
  private Instant nextCutAt = Instant.MIN;
  private boolean interrupted = true;

  CommitCycle(Stages stages, MetadataWatch metadata) {
    this.metadata = metadata;
    this.stages = stages;
    this.planner = new RangePlanner(stages.log(), stages.rangeBytes());
  }

  /** Whether a log that has grown to {@code end} gives this cycle something to do. */
  boolean wantsMore(PartitionOffsets end, Instant now) {
    long unplanned = plannedEnd.distanceTo(end);
    return unplanned > 0
        && (isTimeToCut(now) || (unplanned >= planner.recordsPerRange() && !planner.isFull()));
  }

  /** Whether ranges are on their way, so that the ledger is worth polling. */
  boolean isAwaitingRanges(PartitionOffsets position) {
    return !position.reaches(plannedEnd);
  }

  /** Starts over from {@code position}, with a look at the table and a cut at once. */
  void restart(PartitionOffsets position) {
    plannedEnd = position;
    cut = Optional.empty();
    nextCutAt = Instant.MIN;
    interrupted = true;
  }

  /** Returns the table if this step committed to it. */
  Optional<Table> step(Ledger ledger, TableRules rules, PartitionOffsets end, Instant now) {
    metadata.checkRoom(ledger.binding().table(), rules);
    if (interrupted) {
      // Workers get nothing more of a table that cannot even be loaded.
      metadata.observe(ledger.binding().table(), stages.reconciler().open(ledger, rules), rules);
      metadata.checkRoom(ledger.binding().table(), rules);
      retryFailedRanges(ledger);
      interrupted = false;
    }
    boolean cutting = isTimeToCut(now) || (cut.isEmpty() && ledger.topic().deleted());
    plannedEnd = planner.plan(ledger, end, cutting);
    // A late commit that ends inside a range empties the queue, and nothing then leads to the cut.
    cut = cut.filter(plannedEnd::reaches);
    if (cutting && !ledger.binding().position().reaches(plannedEnd)) {
      cut = Optional.of(plannedEnd);
      nextCutAt = now.plus(metadata.commitInterval(rules.commitInterval()));
    }

    return commitIfReady(ledger, rules, now);
  }

  private Optional<Table> commitIfReady(Ledger ledger, TableRules rules, Instant now) {
    List<Range> ranges = queue(ledger);
    List<Range> staged = ranges.stream().takeWhile(range -> range.stagedAt().isPresent()).toList();
    Optional<String> failure =
        ranges.stream().skip(staged.size()).findFirst().flatMap(Range::problem);
    if (staged.isEmpty() || cut.isEmpty()) {
      if (failure.isPresent()) {
        throw new TableProblemException(failure.get());
      }
      return Optional.empty();
    }
    // A backlog that takes longer than an interval is committed in parts.
    boolean overdue = !now.isBefore(nextCutAt) || failure.isPresent();
    boolean complete = staged.get(staged.size() - 1).to().reaches(cut.get());
    return overdue || complete ? commit(ledger, rules, cut.get(), overdue) : Optional.empty();
  }

  /** The topic's ranges, once those that proved too much for one conversion are halved. */
  private static List<Range> queue(Ledger ledger) {
    List<Range> ranges = ledger.read(rows -> rows.ranges().list());
    if (ranges.stream().noneMatch(Range::needsHalving)) {
      return ranges;
    }
    ledger.write(rows -> ranges.stream().filter(Range::needsHalving).forEach(rows.ranges()::halve));
    return queue(ledger);
  }

  private Optional<Table> commit(
      Ledger ledger, TableRules rules, PartitionOffsets goal, boolean overdue) {
    Table table = stages.reconciler().open(ledger, rules);
    boolean committed = stages.committer().commit(ledger, table);
    if (ledger.binding().position().reaches(goal) || (committed && overdue)) {
      cut = Optional.empty();
    }
    return committed ? Optional.of(table) : Optional.empty();
  }

  private boolean isTimeToCut(Instant now) {
    return cut.isEmpty() && !now.isBefore(nextCutAt);
  }

  private static void retryFailedRanges(Ledger ledger) {
    List<Range> failed =
        queue(ledger).stream().filter(range -> range.problem().isPresent()).toList();
    if (!failed.isEmpty()) {
      ledger.write(rows -> failed.forEach(rows.ranges()::convertAgain));
    }
  }
}
