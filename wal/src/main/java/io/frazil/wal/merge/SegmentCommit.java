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
                boolean claimed = first && !LogIndex.addObject(transaction, segment);
                int count = swap(transaction, segment, some);
                if (claimed
                    || !lockUnlessCondemned(transaction, segment)
                    || clock.millis() - startedAt > DEADLINE.toMillis()) {
                  throw new CancellationException("Clean-up may have claimed " + segment.key());
                }
                return count;
              });
    }
    return swapped;
  }

  /** Between two steps, retention may have taken all the rows that the segment had so far. */
  private static boolean lockUnlessCondemned(Handle transaction, LogObject segment) {
    return transaction.execute(
            "UPDATE log_objects SET tier = tier WHERE object_key = ? AND condemned_at IS NULL",
            segment.key())
        == 1;
  }

  private int swap(Handle transaction, LogObject segment, List<Run> runs) {
    List<PartitionState> locked =
        partitions.lock(transaction, runs.stream().map(run -> run.first().partitionKey()).toList());
    Map<Long, Long> logStarts =
        locked.stream().collect(Collectors.toMap(PartitionState::key, PartitionState::logStart));
    List<IndexRow> replaced = new ArrayList<>();
    List<IndexRow> added = new ArrayList<>();
    List<IndexRow> outdated = new ArrayList<>();
    for (Run run : runs) {
      // What is left of a run that lost rows meanwhile stays where it is, until the next merge.
      long logStart = logStarts.getOrDefault(run.first().partitionKey(), Long.MAX_VALUE);
      if (logStart < run.first().endOffset()) {
        replaced.addAll(run.rows());
        added.add(run.rowIn(segment));
      } else {
        outdated.add(run.rowIn(segment));
      }
    }
    RowRemoval.remove(transaction, replaced, clock.millis());
    LogIndex.addRows(transaction, added);
    RowRemoval.countAsDead(transaction, outdated, clock.millis());
    return added.size();
  }
}
