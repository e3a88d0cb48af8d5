package io.frazil.lakehouse.stage;

import io.frazil.lakehouse.convert.RecordRange;
import io.frazil.wal.batch.RecordCursor;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.Uuid;

/** Shares the heap among conversions, of rows and dead letters together. */
public final class ConversionSlots {
  /** On its way to a file a record takes up to ten times its size, and it may have 32 MiB. */
  private static final int LARGE_RECORD_BYTES = 4 << 20;

  private static final int SLOTS_FOR_LARGE_RECORDS = 2;

  private final int count;
  private final Semaphore free;
  private final Semaphore rewriting = new Semaphore(1, true);
  private final Queue<Uuid> topicsAside = new ConcurrentLinkedQueue<>();

  /** Work on records that can be given up and started again. */
  @FunctionalInterface
  public interface Work<T> {
    /**
     * Reads {@code records}.
     *
     * @param rewrites runs a rewrite of the table while other topics have the slot
     */
    T run(RecordRange records, Executor rewrites);
  }

  private static final class LargeRecordException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  public ConversionSlots(int count) {
    this.count = count;
    this.free = new Semaphore(count, true);
  }

  int count() {
    return count;
  }

  /** The topic of each conversion that has lent its slot. */
  List<Uuid> topicsAside() {
    return List.copyOf(topicsAside);
  }

  /** Waits for a slot. Work that meets a large record starts again with the room of two. */
  public <T> T run(Uuid topicId, RecordRange records, Work<T> work) {
    try {
      return runIn(1, topicId, untilLargeRecord(records), work);
    } catch (LargeRecordException e) {
      return runIn(Math.min(count, SLOTS_FOR_LARGE_RECORDS), topicId, records, work);
    }
  }

  private <T> T runIn(int slots, Uuid topicId, RecordRange records, Work<T> work) {
    acquire(free, slots);
    try {
      return work.run(records, rewrite -> stepAside(slots, topicId, rewrite));
    } finally {
      free.release(slots);
    }
  }

  /** A rewrite may take minutes. They run one at a time, since they need memory too. */
  private void stepAside(int slots, Uuid topicId, Runnable rewrite) {
    topicsAside.add(topicId);
    free.release(slots);
    try {
      acquire(rewriting, 1);
      try {
        rewrite.run();
      } finally {
        rewriting.release();
      }
    } finally {
      topicsAside.remove(topicId);
      free.acquireUninterruptibly(slots);
    }
  }

  private static RecordRange untilLargeRecord(RecordRange records) {
    return visitor ->
        records.forEach(
            (partition, record) -> {
              if (sizeOf(record) > LARGE_RECORD_BYTES) {
                throw new LargeRecordException();
              }
              visitor.visit(partition, record);
            });
  }

  private static int sizeOf(RecordCursor record) {
    int bytes = record.keyLength() + record.valueLength();
    for (int header = 0; header < record.headerCount(); header++) {
      bytes += record.headerKeyLength(header) + record.headerValueLength(header);
    }
    return bytes;
  }

  private static void acquire(Semaphore semaphore, int permits) {
    try {
      semaphore.acquire(permits);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The broker is stopping");
    }
  }
}
