package io.frazil.catalog.builtin;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcClientPool;

/**
 * Keeps a connection for one statement only, since on SQLite the log's commits wait for it.
 *
 * <p>It never repeats a statement as Iceberg's pool does. A commit that landed and lost its reply
 * would match no row the second time and pass for a conflict, upon which Iceberg deletes the files
 * of a live snapshot.
 */
final class BorrowedConnections extends JdbcClientPool {
  private final ConnectionSource source;

  BorrowedConnections(ConnectionSource source) {
    super("", Map.of());
    this.source = source;
  }

  @Override
  public <R> R run(Action<R, Connection, SQLException> action, boolean retry) throws SQLException {
    try (Connection connection = source.borrow()) {
      return action.run(connection);
    }
  }
}
