package io.frazil.wal.merge;

import io.frazil.wal.index.IndexRow;
import io.frazil.wal.index.LogIndex;
import io.frazil.wal.index.LogObject;
import io.frazil.wal.index.RowRemoval;
import io.frazil.wal.lease.Duties.Turn;
import io.frazil.wal.topic.PartitionState;
import io.frazil.wal.topic.Partitions;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Points the index at a stored segment, in transactions short enough for appends to pass. */
record SegmentCommit(Partitions partitions, Clock clock) {
  /** Far less than the age at which clean-up takes an uncommitted upload for abandoned. */
  static final Duration DEADLINE = Duration.ofHours(12);

  private static final int ROWS_PER_TRANSACTION = 1000;

  /** Returns how many of the runs the index now finds in the segment. */
  int commit(Turn turn, LogObject segment, List<Run> runs, long startedAt) {
    List<List<Run>> steps = Run.pack(runs, run -> run.rows().size(), ROWS_PER_TRANSACTION);
    int swapped = 0;
    for (int step = 0; step < steps.size(); step++) {
      boolean first = step == 0;
      List<Run> some = steps.get(step);
      swapped +=
          turn.write(
              transaction -> {
                boolean recorded = !first || addAsDead(transaction, segment, runs);
                List<IndexRow> added = swap(transaction, segment, some);
                if (!recorded
                    || !countAsLive(transaction, segment, added)
                    || clock.millis() - startedAt > DEADLINE.toMillis()) {
                  throw new CancellationException("Clean-up may have claimed " + segment.key());
                }
                return added.size();
              });
    }
    return swapped;
  }

  /**
   * Bytes count as dead until swapped in, so those that never are will be erased like any others.
   */
  private boolean addAsDead(Handle transaction, LogObject segment, List<Run> runs) {
    boolean added = LogIndex.addObject(transaction, segment);
    RowRemoval.countAsDead(
        transaction, runs.stream().map(run -> run.rowIn(segment)).toList(), clock.millis());
    return added;
  }

  /** False if the segment was condemned: between two steps, retention may take all its rows. */
  private static boolean countAsLive(Handle transaction, LogObject segment, List<IndexRow> rows) {
    long bytes = rows.stream().mapToLong(IndexRow::sizeBytes).sum();
    return transaction.execute(
            """
            UPDATE log_objects SET dead_bytes = dead_bytes - ?,
              first_death_at = CASE WHEN dead_bytes > ? THEN first_death_at END
            WHERE object_key = ? AND condemned_at IS NULL
            """,
            bytes,
            bytes,
            segment.key())
        == 1;
  }

  private List<IndexRow> swap(Handle transaction, LogObject segment, List<Run> runs) {
    Map<Long, Long> logStarts =
        partitions
            .lock(transaction, runs.stream().map(run -> run.first().partitionKey()).toList())
            .stream()
            .collect(Collectors.toMap(PartitionState::key, PartitionState::logStart));
    List<IndexRow> replaced = new ArrayList<>();
    List<IndexRow> added = new ArrayList<>();
    for (Run run : runs) {
      // What is left of a run that lost rows meanwhile stays where it is, until the next merge.
      long logStart = logStarts.getOrDefault(run.first().partitionKey(), Long.MAX_VALUE);
      if (logStart < run.first().endOffset()) {
        replaced.addAll(run.rows());
        added.add(run.rowIn(segment));
      }
    }
    RowRemoval.remove(transaction, replaced, clock.millis());
    LogIndex.addRows(transaction, added);
    return added;
  }
}
