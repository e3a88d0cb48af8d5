package io.frazil.wal.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SqliteDatabaseTest extends DatabaseContract {
  @Override
  DatabaseKind kind() {
    return DatabaseKind.SQLITE;
  }

  @Test
  void syncsItsWriteAheadLogAtEveryCommit() {
    assertThat(pragma("journal_mode")).isEqualTo("wal");
    assertThat(pragma("synchronous")).as("FULL").isEqualTo("2");
  }

  @Test
  void refusesASecondBroker() {
    assertThatThrownBy(() -> Database.open(url, NOTES))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll("Another broker is using", directory.toString(), "PostgreSQL");
  }

  private String pragma(String name) {
    return database.write(handle -> handle.select("PRAGMA " + name).mapTo(String.class).one());
  }
}
