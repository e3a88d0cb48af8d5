package io.frazil.wal.db;

import io.frazil.testkit.Postgres;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The databases that every test of SQL runs on. */
public enum DatabaseKind {
  SQLITE,
  POSTGRES;

  public String newUrl(Path directory) {
    return this == SQLITE
        ? "jdbc:sqlite:" + directory.resolve(UUID.randomUUID() + ".db")
        : Postgres.newDatabaseUrl();
  }

  public Database openNew(Path directory) {
    return Database.open(newUrl(directory), List.of());
  }
}
