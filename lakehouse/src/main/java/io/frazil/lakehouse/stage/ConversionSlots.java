package io.frazil.lakehouse.stage;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.Uuid;

/** Bounds how many conversions hold column buffers at once, of rows and dead letters together. */
public final class ConversionSlots {
  private final int count;
  private final Semaphore free;
  private final Semaphore rewriting = new Semaphore(1, true);
  private final Queue<Uuid> topicsAside = new ConcurrentLinkedQueue<>();

  public ConversionSlots(int count) {
    this.count = count;
    this.free = new Semaphore(count, true);
  }

  int count() {
    return count;
  }

  /** The topic of each conversion that has stepped aside. */
  List<Uuid> topicsAside() {
    return List.copyOf(topicsAside);
  }

  /** Waits for a slot. */
  public void run(Runnable conversion) {
    runHolding(free, conversion);
  }

  /**
   * Lends the caller's slot to other topics while it rewrites a table, which may take minutes.
   * Rewrites run one at a time, since they need memory too.
   */
  void stepAside(Uuid topicId, Runnable rewrite) {
    topicsAside.add(topicId);
    free.release();
    try {
      runHolding(rewriting, rewrite);
    } finally {
      topicsAside.remove(topicId);
      free.acquireUninterruptibly();
    }
  }

  private static void runHolding(Semaphore permits, Runnable work) {
    try {
      permits.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The broker is stopping");
    }
    try {
      work.run();
    } finally {
      permits.release();
    }
  }
}
