package io.frazil.wal.cleanup;

import io.frazil.wal.lease.Duties;
import io.frazil.wal.lease.Duties.Turn;
import io.frazil.wal.store.ObjectStore;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;

/** Deletes the objects that no index row refers to. Run it every {@link #INTERVAL}. */
public final class ObjectCollector {
  public static final Duration INTERVAL = Duration.ofSeconds(30);

  private static final int KEYS_PER_STEP = 1000;

  private final Duties duties;
  private final ObjectStore store;
  private final Consumer<Handle> countCommit;
  private final Duration delay;
  private final Clock clock;
  private final Counter deleted;
  private final Counter failures;

  /**
   * Makes the job.
   *
   * @param countCommit adds a transaction to the cluster's commit counter
   * @param delay how long readers get to finish with an object after it was condemned
   */
  public ObjectCollector(
      Duties duties,
      ObjectStore store,
      Consumer<Handle> countCommit,
      Duration delay,
      Clock clock,
      MeterRegistry meters) {
    this.duties = duties;
    this.store = store;
    this.countCommit = countCommit;
    this.delay = delay;
    this.clock = clock;
    this.deleted =
        Counter.builder("frazil.wal.cleanup.deleted")
            .description("Objects deleted from the store")
            .register(meters);
    this.failures =
        Counter.builder("frazil.wal.cleanup.failures")
            .description("Deletes that failed, and will be tried again")
            .register(meters);
  }

  public void runOnce() {
    duties.run(
        "wal/cleanup",
        turn -> {
          condemn(turn);
          delete(turn);
        });
  }

  private void condemn(Turn turn) {
    while (true) {
      List<String> keys = turn.read(handle -> CondemnedObjects.unreferenced(handle, KEYS_PER_STEP));
      if (keys.isEmpty()) {
        return;
      }
      turn.useWrite(
          transaction -> {
            CondemnedObjects.condemn(transaction, keys, clock.millis());
            // A backup from before now refers to objects that will be gone, so it must be behind.
            countCommit.accept(transaction);
          });
    }
  }

  /** Walks by key, so that objects which cannot be deleted do not hide those behind them. */
  private void delete(Turn turn) {
    long cutoff = clock.millis() - delay.toMillis();
    for (List<String> keys = due(turn, cutoff, "");
        !keys.isEmpty();
        keys = due(turn, cutoff, keys.get(keys.size() - 1))) {
      Set<String> failed = store.delete(keys);
      List<String> gone = keys.stream().filter(key -> !failed.contains(key)).toList();
      failures.increment(failed.size());
      deleted.increment(gone.size());
      turn.useWrite(transaction -> CondemnedObjects.forget(transaction, gone));
    }
  }

  private static List<String> due(Turn turn, long cutoff, String afterKey) {
    return turn.readTrusted(
        handle -> CondemnedObjects.due(handle, cutoff, afterKey, KEYS_PER_STEP));
  }
}
