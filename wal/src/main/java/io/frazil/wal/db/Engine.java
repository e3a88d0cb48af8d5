package io.frazil.wal.db;

import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;

/** All that differs between SQLite and PostgreSQL. */
interface Engine extends AutoCloseable {
  /** Names the database in messages, without credentials. */
  String description();

  /** Unpooled connections that may write. */
  DataSource writeConnections();

  /** Unpooled connections that refuse to write. */
  DataSource readConnections();

  /** Unpooled connections with no bound on the time of a statement. */
  DataSource migrationConnections();

  int maxWriters();

  /** Whether no other process can have the database open. */
  boolean isExclusive();

  /** The values of {@code ${blob}} and {@code ${autoId}} in migrations. */
  Map<String, String> columnTypes();

  /** Runs {@code migration} while no other broker runs one. */
  void migrateAlone(Runnable migration) throws SQLException;

  @Override
  void close();
}
