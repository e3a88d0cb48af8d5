package io.frazil.broker.check;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.frazil.broker.check.Finding.Verdict;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs checks one at a time, each within a time limit, and reports how each went. */
record Checklist(Consumer<Finding> findings, Diagnosis diagnosis, Duration timeLimit) {
  /** Runs a check that returns what it found to be in order. */
  boolean require(String subject, Needs needs, Callable<String> check) {
    return obtain(subject, needs, check, Function.identity()).isPresent();
  }

  /** As {@link #require}, for something that a broker can do without. */
  boolean prefer(String subject, Needs needs, Callable<String> check) {
    return run(Verdict.WARN, subject, needs, check, Function.identity()).isPresent();
  }

  /** Runs a check whose result later ones build on. */
  <T> Optional<T> obtain(
      String subject, Needs needs, Callable<T> check, Function<T, String> summary) {
    return run(Verdict.FAIL, subject, needs, check, summary);
  }

  /** Removes what a check made. If that fails, says what is left. */
  void tidy(String subject, String leftover, Needs needs, Runnable removal) {
    try {
      inTime(Executors.callable(removal, true));
    } catch (ExecutionException e) {
      report(
          Verdict.NOTE, subject, leftover + " To have it removed: " + diagnosis.explain(e, needs));
    }
  }

  void skip(String subject, String reason) {
    report(Verdict.SKIP, subject, reason);
  }

  void report(Verdict verdict, String subject, String message) {
    findings.accept(new Finding(verdict, subject, message.replaceAll("\\s*\\R\\s*", " ")));
  }

  private <T> Optional<T> run(
      Verdict ifFailed,
      String subject,
      Needs needs,
      Callable<T> check,
      Function<T, String> summary) {
    try {
      T result = inTime(check);
      report(Verdict.OK, subject, summary.apply(result));
      return Optional.of(result);
    } catch (ExecutionException e) {
      report(ifFailed, subject, diagnosis.explain(e, needs));
      return Optional.empty();
    }
  }

  /** On a thread that can be abandoned, since the broker's clients are patient with an outage. */
  private <T> T inTime(Callable<T> work) throws ExecutionException {
    var task = new FutureTask<>(work);
    var thread = new Thread(task, "check");
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(timeLimit.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      task.cancel(true);
      throw new ExecutionException(
          new TimeoutException("No answer within %d s".formatted(timeLimit.toSeconds())));
    } catch (InterruptedException e) {
      task.cancel(true);
      Thread.currentThread().interrupt();
      throw new ExecutionException(e);
    }
  }
}
