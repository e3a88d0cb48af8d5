package io.frazil.wal.merge;

import io.frazil.wal.index.IndexRow;
import io.frazil.wal.index.LogObject;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToLongFunction;

/** Index rows that follow each other in one partition, and become one. */
record Run(PartitionId partition, List<IndexRow> rows) {
  /** Retention removes whole rows, so a row may span only this share of what a topic retains. */
  private static final int ROWS_PER_RETENTION = 10;

  private static final long MIN_SPAN_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long MAX_SPAN_MILLIS = Duration.ofDays(7).toMillis();
  private static final long MIN_RUN_BYTES = 64 * 1024;

  /** Cuts one partition's rows, which are in order, into as few runs as retention allows. */
  static List<Run> cut(
      PartitionId partition, List<IndexRow> rows, TopicSettings settings, long maxBytes) {
    long span = share(settings.retentionMs(), MIN_SPAN_MILLIS, MAX_SPAN_MILLIS);
    long runBytes = share(settings.retentionBytes(), MIN_RUN_BYTES, maxBytes);
    List<Run> runs = new ArrayList<>();
    int first = 0;
    long bytes = 0;
    for (int next = 1; next <= rows.size(); next++) {
      IndexRow last = rows.get(next - 1);
      bytes += last.sizeBytes();
      // Periods are aligned, so that the span of a row does not grow from tier to tier.
      if (next == rows.size()
          || rows.get(next).baseOffset() != last.endOffset()
          || rows.get(next).appendedAt() / span != last.appendedAt() / span
          || bytes + rows.get(next).sizeBytes() > runBytes) {
        runs.add(new Run(partition, rows.subList(first, next)));
        first = next;
        bytes = 0;
      }
    }
    return runs;
  }

  private static long share(long retained, long min, long max) {
    return retained < 0 ? max : Math.min(max, Math.max(min, retained / ROWS_PER_RETENTION));
  }

  IndexRow first() {
    return rows.get(0);
  }

  boolean isOnlyMarkers() {
    return rows.stream().allMatch(row -> row.marker().isPresent());
  }

  long sizeBytes() {
    return rows.stream().mapToLong(IndexRow::sizeBytes).sum();
  }

  /** The row that stands for the run once {@code segment} holds it. */
  IndexRow rowIn(LogObject segment) {
    return new IndexRow(
        first().partitionKey(),
        first().baseOffset(),
        rows.get(rows.size() - 1).endOffset(),
        segment,
        first().bytesBefore(),
        sizeBytes(),
        rows.stream().mapToLong(IndexRow::maxTimestamp).max().orElseThrow(),
        rows.stream().mapToLong(IndexRow::appendedAt).max().orElseThrow(),
        new BitSet(0));
  }

  /** Splits runs, in order, into lists of at most {@code limit} by weight, or of one run. */
  static List<List<Run>> pack(List<Run> runs, ToLongFunction<Run> weight, long limit) {
    List<List<Run>> packs = new ArrayList<>();
    long total = 0;
    for (Run run : runs) {
      long added = weight.applyAsLong(run);
      if (packs.isEmpty() || total + added > limit) {
        packs.add(new ArrayList<>());
        total = 0;
      }
      packs.get(packs.size() - 1).add(run);
      total += added;
    }
    return packs;
  }
}
