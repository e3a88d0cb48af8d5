package io.frazil.wal.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.Test;

class PostgresDatabaseTest extends DatabaseContract {
  @Override
  DatabaseKind kind() {
    return DatabaseKind.POSTGRES;
  }

  @Test
  void brokersCanStartTogetherOnAnEmptyDatabase() throws Exception {
    String empty = kind().newUrl(directory);
    inParallel(
        4,
        () -> {
          try (Database opened = Database.open(empty, NOTES)) {
            return opened.write(this::lock) == 0;
          }
        });
  }

  @Test
  void boundsEveryWait() {
    assertThat(List.of("idle_in_transaction_session_timeout", "lock_timeout", "statement_timeout"))
        .map(name -> database.<String>write(handle -> show(handle, name)))
        .containsExactly("10s", "15s", "30s");
  }

  @Test
  void aFrozenBrokerLosesItsLocksAndItsTransaction() {
    String impatient = url + "&options=-c%20idle_in_transaction_session_timeout%3D500ms";
    try (Database frozen = Database.open(impatient, NOTES)) {
      assertThatThrownBy(
              () ->
                  frozen.useWrite(
                      handle -> {
                        handle.execute("UPDATE fencing_tokens SET newest = 7");
                        database.write(this::lock);
                      }))
          .isInstanceOf(JdbiException.class);
    }

    long newest = database.write(this::lock);
    assertThat(newest).isZero();
  }

  private static String show(Handle handle, String setting) {
    return handle.select("SHOW " + setting).mapTo(String.class).one();
  }
}
