package io.frazil.lakehouse.pipeline;

import io.frazil.lakehouse.fence.UnconfirmedCommitException;
import io.frazil.lakehouse.ledger.Problems;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;

/** A run of failures of one kind of work: what went wrong last, and when to try again. */
final class Setback {
  private static final Duration FIRST_WAIT = Duration.ofMillis(250);
  private static final int MAX_DOUBLINGS = 5;

  /** Losing a race with another writer is routine, until it keeps happening. */
  private static final int QUIET_CONFLICTS = 3;

  private int failures;
  private Instant retryAt = Instant.MIN;
  private Optional<String> problem = Optional.empty();

  void failed(RuntimeException failure, Instant now) {
    retryAt = now.plus(FIRST_WAIT.multipliedBy(1L << Math.min(failures, MAX_DOUBLINGS)));
    failures++;
    boolean conflict = failure instanceof UnconfirmedCommitException commit && commit.isConflict();
    // Iceberg stops its thread pools as soon as the JVM begins to exit, before the broker stops.
    boolean exiting = failure instanceof RejectedExecutionException;
    if (!(conflict || exiting) || failures > QUIET_CONFLICTS) {
      problem = Optional.of(Problems.describe(failure));
    }
  }

  void clear() {
    failures = 0;
    retryAt = Instant.MIN;
    problem = Optional.empty();
  }

  boolean isWaiting(Instant now) {
    return now.isBefore(retryAt);
  }

  Instant retryAt() {
    return retryAt;
  }

  Optional<String> problem() {
    return problem;
  }
}
