package io.frazil.broker.group.api;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.protocol.api.ApiErrors;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;

/** The groups that one request names are refused, fail or succeed one by one. */
final class EachGroup {
  private EachGroup() {}

  /** Throws the denial into the future, where {@code failure} turns it into that group's answer. */
  static <R> CompletableFuture<R> answer(
      Caller caller,
      Right right,
      Supplier<CompletableFuture<R>> work,
      Function<Errors, R> failure) {
    CompletableFuture<R> answer =
        caller.may(right) ? work.get() : failedFuture(caller.denied(right));
    return answer.exceptionally(e -> failure.apply(ApiErrors.of(e).error()));
  }

  static <R> CompletableFuture<List<R>> all(Stream<CompletableFuture<R>> answers) {
    List<CompletableFuture<R>> started = answers.toList();
    return CompletableFuture.allOf(started.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> started.stream().map(CompletableFuture::join).toList());
  }
}
