package io.frazil.wal.append;

import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.membership.Member;
import io.frazil.wal.read.KnownOffsets;
import io.frazil.wal.read.Offsets;
import io.frazil.wal.read.TailCache;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.topic.PartitionState;
import io.frazil.wal.topic.StorageFailures;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.errors.ApiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits objects in the order in which they were handed over, whatever order their uploads end in.
 * It shows each to readers, and then answers its appends.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  private final CommitTransaction transaction;
  private final TailCache tail;
  private final KnownOffsets offsets;
  private final Executor thread;
  private final AppendMetrics metrics;
  private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
  private boolean failing;

  public Committer(
      CommitTransaction transaction,
      TailCache tail,
      KnownOffsets offsets,
      Executor thread,
      MeterRegistry meters) {
    this.transaction = transaction;
    this.tail = tail;
    this.offsets = offsets;
    this.thread = thread;
    this.metrics = new AppendMetrics(meters);
  }

  /** Takes the next object. The result completes, always normally, once its appends have. */
  synchronized CompletableFuture<?> enqueue(
      OpenObject contents, Member member, CompletableFuture<PackedObject> upload) {
    last =
        CompletableFuture.allOf(last, upload)
            .handleAsync((done, failure) -> settle(contents, member, upload), thread);
    return last;
  }

  private boolean settle(
      OpenObject contents, Member member, CompletableFuture<PackedObject> upload) {
    try {
      PackedObject packed = upload.join();
      Timer.Sample sample = Timer.start();
      CommitTransaction.Committed committed = transaction.commit(packed, member);
      metrics.committed(packed, committed.plan(), sample);
      publish(packed, committed);
      committed.plan().answer();
      if (failing) {
        LOG.info("Appends succeed again.");
      }
      failing = false;
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(contents.appends(), StorageFailures.asKafkaError("store the batch", e));
    }
    return !failing;
  }

  private void publish(PackedObject packed, CommitTransaction.Committed committed) {
    List<TailCache.Run> runs = new ArrayList<>();
    Map<PartitionId, Offsets> moved = new HashMap<>();
    // Those that do not grow count too: a duplicate is acknowledged with an offset that this
    // broker may not have seen yet, and the producer may then ask for it.
    for (PartitionState partition : committed.plan().partitions()) {
      moved.put(partition.id(), Offsets.of(partition));
    }
    for (CommitPlan.Growth growth : committed.plan().growths()) {
      long offset = growth.row().baseOffset();
      for (ByteBuffer batch : growth.batches()) {
        BatchHeader.setBaseOffset(batch, 0, offset);
        offset = BatchHeader.endOffset(batch, 0);
      }
      PartitionState before = growth.before();
      runs.add(new TailCache.Run(before.id(), before.end(), offset, growth.batches()));
      moved.put(before.id(), Offsets.of(before).grownTo(offset, growth.stableEnd()));
    }
    tail.add(runs, packed.object().sizeBytes());
    offsets.committed(committed.change(), moved);
  }

  private void fail(List<PendingAppend> appends, ApiException error) {
    if (!failing) {
      LOG.warn("Appends are failing, and producers will retry. {}", error.getMessage());
    }
    failing = true;
    metrics.failed(appends.size());
    for (PendingAppend append : appends) {
      append.stream().fail(append, error);
    }
  }
}
