package io.frazil.wal.topic;

import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.KafkaStorageException;

/** Turns failures of the database and the store into an error that Kafka clients retry. */
public final class StorageFailures {
  private StorageFailures() {}

  /**
   * Runs {@code work}, and lets through only Kafka's errors.
   *
   * @param action completes "Cannot ..."
   */
  public static <T> T asKafkaErrors(String action, Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw asKafkaError(action, e);
    }
  }

  public static ApiException asKafkaError(String action, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    return cause instanceof ApiException known
        ? known
        : new KafkaStorageException("Cannot %s: %s".formatted(action, cause.getMessage()), cause);
  }
}
