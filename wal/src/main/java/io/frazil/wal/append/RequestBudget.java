package io.frazil.wal.append;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Spaces uploads to a rate, and lets a broker that was idle spend half a second's worth at once.
 */
final class RequestBudget {
  private final LongSupplier nanoTime;
  private final long intervalNanos;
  private final long savingsNanos;
  private long nextAt;
  private long lastArrivalAt;

  RequestBudget(int perSecond, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.intervalNanos = TimeUnit.SECONDS.toNanos(1) / perSecond;
    this.savingsNanos = intervalNanos * ((perSecond - 1) / 2);
    this.nextAt = nanoTime.getAsLong() - savingsNanos;
  }

  long nanosUntilAllowed() {
    return Math.max(0, nextAt - nanoTime.getAsLong());
  }

  void noteArrival() {
    lastArrivalAt = nanoTime.getAsLong();
  }

  /**
   * Restores the savings if nothing has arrived for half an interval. The producers are then
   * waiting for their answers, and making them wait longer would fill no object.
   */
  void refundIfWaitWasIdle() {
    long now = nanoTime.getAsLong();
    if (now - lastArrivalAt >= intervalNanos / 2) {
      nextAt = now - savingsNanos;
    }
  }

  /** Counts an upload. One that could not wait leaves no debt beyond a single interval. */
  void spend() {
    long now = nanoTime.getAsLong();
    long saved = Math.max(0, Math.min(savingsNanos, now - nextAt));
    nextAt = now - saved + intervalNanos;
  }
}
