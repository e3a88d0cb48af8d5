package io.frazil.broker.group.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.frazil.wal.Wal;
import io.frazil.wal.membership.FencedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits all the batches that arrived during the last commit, of all shards, in one transaction.
 */
final class WriteQueue {
  private static final Logger LOG = LoggerFactory.getLogger(WriteQueue.class);

  /** {@code outcome} is there for a control batch, which stands for it. */
  record Write(
      Tenure tenure, long baseOffset, RecordBatch batch, Optional<Consumer<Handle>> outcome) {}

  private final Wal wal;
  private final Executor thread;
  private List<Write> waiting = new ArrayList<>();
  private CompletableFuture<Void> nextCommit = completedFuture(null);

  WriteQueue(Wal wal, Executor thread) {
    this.wal = wal;
    this.thread = thread;
  }

  /** Takes the batch. The future completes once it is acknowledged, or its tenure has ended. */
  synchronized CompletableFuture<Void> add(Write write) {
    if (waiting.isEmpty()) {
      nextCommit = CompletableFuture.runAsync(this::commitWaiting, thread);
    }
    waiting.add(write);
    return nextCommit;
  }

  private synchronized List<Write> takeWaiting() {
    List<Write> taken = waiting;
    waiting = new ArrayList<>();
    return taken;
  }

  private void commitWaiting() {
    List<Write> writes = takeWaiting();
    try {
      wal.database().write(transaction -> write(transaction, writes)).forEach(Tenure::acknowledge);
    } catch (RuntimeException | OutOfMemoryError e) {
      warnOfUnknownOutcome(e);
      writes.forEach(write -> write.tenure().end());
    }
  }

  static void warnOfUnknownOutcome(Throwable cause) {
    LOG.warn(
        "Cannot tell whether groups were saved, so they will be loaded again: {}",
        cause.toString());
  }

  /** Returns the offset that each tenure has reached. */
  private Map<Tenure, Long> write(Handle transaction, List<Write> writes) {
    wal.identity().check(transaction);
    Map<Tenure, Long> ends = new HashMap<>();
    for (Write write : writes) {
      ends.put(write.tenure(), write.baseOffset() + write.batch().nextOffset());
    }
    ends.entrySet().removeIf(end -> !advance(transaction, end.getKey(), end.getValue()));
    var changes = new RecordChanges();
    for (Write write : writes) {
      if (!ends.containsKey(write.tenure())) {
        continue;
      }
      if (write.outcome().isPresent()) {
        changes.write(transaction);
        write.outcome().get().accept(transaction);
      } else {
        changes.add(write.tenure().shard(), write.baseOffset(), write.batch());
      }
    }
    changes.write(transaction);
    return ends;
  }

  private static boolean advance(Handle transaction, Tenure tenure, long endOffset) {
    // An earlier write of an ended tenure may be missing, and this one builds on it.
    if (tenure.hasEnded()) {
      return false;
    }
    try {
      ShardTable.advance(transaction, tenure, endOffset);
      return true;
    } catch (FencedException e) {
      tenure.end();
      return false;
    }
  }
}
