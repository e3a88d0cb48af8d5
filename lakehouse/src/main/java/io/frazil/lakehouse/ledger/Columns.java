package io.frazil.lakehouse.ledger;

import io.frazil.lakehouse.progress.PartitionOffsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/** Reads the kinds of column that several of the ledger's tables have. */
final class Columns {
  private Columns() {}

  static Optional<String> text(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(row.getString(column));
  }

  static Optional<Long> number(ResultSet row, String column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? Optional.empty() : Optional.of(value);
  }

  static PartitionOffsets offsets(ResultSet row, String column) throws SQLException {
    return PartitionOffsets.parse(row.getString(column));
  }
}
