package io.frazil.wal.read;

import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.batch.BatchValidator;
import io.frazil.wal.batch.RecordCursor;
import io.frazil.wal.index.IndexRow;
import io.frazil.wal.index.LogIndex;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Finds records by their timestamps, narrowing from index rows to blocks to batches. */
final class TimeSearch {
  private final StoredLog log;
  private final RecordCursor cursor = new RecordCursor(BatchValidator.MAX_INFLATED_BYTES);
  private @Nullable TimestampedOffset best;

  TimeSearch(StoredLog log) {
    this.log = log;
  }

  /** The first record whose timestamp is at least {@code timestamp}. */
  Optional<TimestampedOffset> firstAtOrAfter(long timestamp) {
    long from = log.state().logStart();
    while (best == null) {
      long offset = from;
      Optional<IndexRow> row =
          log.database()
              .read(handle -> LogIndex.firstReachingTime(handle, log.key(), offset, timestamp));
      if (row.isEmpty()) {
        break;
      }
      // It can come up empty if the row's late records lie before the log start.
      scan(row.get(), from, time -> best == null && time >= timestamp);
      from = row.get().endOffset();
    }
    return Optional.ofNullable(best);
  }

  /** The first of the records with the greatest timestamp. */
  Optional<TimestampedOffset> latest() {
    long logStart = log.state().logStart();
    Optional<IndexRow> top = rowWithMaxTimestamp(logStart);
    if (top.isEmpty()) {
      return Optional.empty();
    }
    scanForItsMax(top.get(), logStart);
    if (best == null && top.get().baseOffset() < logStart) {
      // The row's greatest timestamp is gone, so what is left of it competes with the later rows.
      scan(top.get(), logStart, this::beatsBest);
      rowWithMaxTimestamp(top.get().endOffset())
          .filter(row -> beatsBest(row.maxTimestamp()))
          .ifPresent(row -> scanForItsMax(row, logStart));
    }
    return Optional.ofNullable(best);
  }

  private Optional<IndexRow> rowWithMaxTimestamp(long from) {
    return log.database().read(handle -> LogIndex.withMaxTimestamp(handle, log.key(), from));
  }

  private void scanForItsMax(IndexRow row, long from) {
    scan(row, from, time -> time >= row.maxTimestamp() && beatsBest(time));
  }

  private boolean beatsBest(long timestamp) {
    return timestamp > (best == null ? RecordBatch.NO_TIMESTAMP : best.timestamp());
  }

  /** Makes each record whose timestamp is wanted the best, and opens only what can hold one. */
  private void scan(IndexRow row, long from, LongPredicate wanted) {
    log.visit(
        row,
        from,
        block -> wanted.test(block.maxTimestamp()),
        batch -> {
          if (wanted.test(BatchHeader.maxTimestamp(batch, 0))) {
            cursor.open(batch);
            while (cursor.next()) {
              if (cursor.offset() >= from && wanted.test(cursor.timestamp())) {
                best = new TimestampedOffset(cursor.offset(), cursor.timestamp());
              }
            }
          }
          return true;
        });
  }
}
