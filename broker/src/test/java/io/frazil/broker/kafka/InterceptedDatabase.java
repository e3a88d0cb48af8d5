package io.frazil.broker.kafka;

import io.frazil.broker.security.Access;
import io.frazil.wal.db.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jdbi.v3.core.HandleCallback;

/** A database whose next transaction a test can drop, delay, or fail after its commit. */
final class InterceptedDatabase extends Database {
  private final AtomicReference<Consumer<Runnable>> interceptor =
      new AtomicReference<>(Runnable::run);

  InterceptedDatabase(String jdbcUrl) {
    super(jdbcUrl, List.of(Access.MIGRATIONS));
  }

  /**
   * {@code around} is given the transaction, to run or not. Whoever asked for it is told that it
   * failed.
   */
  void failNextWrite(Consumer<Runnable> around) {
    interceptor.set(
        transaction -> {
          around.accept(transaction);
          throw new IllegalStateException("The connection broke.");
        });
  }

  void loseNextWrite() {
    failNextWrite(transaction -> {});
  }

  void loseNextReply() {
    failNextWrite(Runnable::run);
  }

  @Override
  public <T> T write(HandleCallback<T, RuntimeException> transaction) {
    List<T> result = new ArrayList<>();
    interceptor.getAndSet(Runnable::run).accept(() -> result.add(super.write(transaction)));
    return result.get(0);
  }
}
