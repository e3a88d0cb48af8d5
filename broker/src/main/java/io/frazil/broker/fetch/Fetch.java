package io.frazil.broker.fetch;

import io.frazil.wal.topic.PartitionId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One fetch, from its first read until it has enough or has waited long enough. Its state belongs
 * to the connection's event loop.
 */
final class Fetch {
  record Limits(int minBytes, int maxBytes, long maxWaitMillis) {}

  private final List<PartitionFetch> partitions;
  private final Limits limits;
  private final ReplyMemory memory;
  private final LongPolls longPolls;
  private final ScheduledExecutorService eventLoop;
  private final Runnable wakeUp;
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private @Nullable Future<?> timer;
  private int bytes;
  private boolean reading;
  private boolean expired;

  Fetch(
      List<PartitionFetch> partitions,
      Limits limits,
      ReplyMemory memory,
      LongPolls longPolls,
      ScheduledExecutorService eventLoop) {
    this.partitions = partitions;
    this.limits = limits;
    this.memory = memory;
    this.longPolls = longPolls;
    this.eventLoop = eventLoop;
    wakeUp = () -> eventLoop.execute(this::readAll);
    expired = limits.maxWaitMillis() <= 0 || partitions.isEmpty();
  }

  /** Completes when the partitions' replies are filled in. They count as held until finished. */
  CompletableFuture<Void> run(CompletionStage<Void> hurried, CompletionStage<Void> finished) {
    var unusedFinish = finished.thenRun(() -> memory.adjust(-bytes));
    var unusedHurry = hurried.thenRunAsync(this::expire, eventLoop);
    readAll();
    return done;
  }

  private void readAll() {
    if (!reading && !done.isDone()) {
      reading = true;
      readSome(partitions.iterator());
    }
  }

  /**
   * Shares the room that is left among the next partitions, and reads those side by side, since
   * each may wait for the store. What they leave unused goes to the ones after them.
   */
  private void readSome(Iterator<PartitionFetch> rest) {
    int wanted = Math.max(0, limits.maxBytes() - bytes);
    int reserved = memory.reserve(wanted, bytes == 0);
    int room = Math.min(wanted, reserved);
    int bytesBefore = 0;
    List<PartitionFetch> chosen = new ArrayList<>();
    List<CompletableFuture<Void>> reads = new ArrayList<>();
    // As in Kafka, the first batch of a reply may pass every limit, or a consumer could be stuck.
    boolean first = bytes == 0 && reserved > 0;
    while (rest.hasNext() && (room > 0 || first)) {
      PartitionFetch partition = rest.next();
      if (partition.hasUnread()) {
        int share = Math.min(room, partition.roomBytes());
        room -= share;
        bytesBefore += partition.bytes();
        chosen.add(partition);
        reads.add(partition.read(share, first));
        first = false;
      }
    }
    int before = bytesBefore;
    Runnable next =
        () -> {
          int added = chosen.stream().mapToInt(PartitionFetch::bytes).sum() - before;
          bytes += added;
          memory.adjust((long) added - reserved);
          // Once nothing fits, trying the rest would cost a download for each and add little.
          boolean full = added == 0 && bytes > 0;
          if (rest.hasNext() && !chosen.isEmpty() && !full) {
            readSome(rest);
          } else {
            afterReading(rest.hasNext());
          }
        };
    // Always a new task, so that the stack stays flat and the loop serves others in between.
    var unused =
        CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
            .thenRunAsync(next, eventLoop)
            .exceptionally(this::abort);
  }

  private void afterReading(boolean outOfRoom) {
    reading = false;
    if (expired
        || (outOfRoom && bytes > 0)
        || bytes >= limits.minBytes()
        || partitions.stream().anyMatch(PartitionFetch::isFinal)) {
      finish();
      return;
    }
    if (timer == null) {
      timer = eventLoop.schedule(this::expire, limits.maxWaitMillis(), TimeUnit.MILLISECONDS);
      longPolls.add(ids(), wakeUp);
    }
    if (outOfRoom) {
      memory.awaitRoom(wakeUp);
    } else if (partitions.stream().anyMatch(PartitionFetch::hasUnread)) {
      // Growth during the read, or before we listened, woke nobody.
      readAll();
    }
  }

  private void expire() {
    expired = true;
    readAll();
  }

  private void finish() {
    stopWaiting();
    partitions.forEach(PartitionFetch::complete);
    done.complete(null);
  }

  private @Nullable Void abort(Throwable failure) {
    stopWaiting();
    done.completeExceptionally(failure);
    return null;
  }

  private void stopWaiting() {
    if (timer != null) {
      timer.cancel(false);
      longPolls.remove(ids(), wakeUp);
      memory.stopWaiting(wakeUp);
    }
  }

  private List<PartitionId> ids() {
    return partitions.stream().map(PartitionFetch::id).toList();
  }
}
