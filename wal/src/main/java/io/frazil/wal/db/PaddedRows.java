package io.frazil.wal.db;

import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/**
 * Many rows as the parameters of one query. The last row is repeated up to a power of two, so that
 * a few prepared statements serve every count.
 */
public final class PaddedRows {
  private PaddedRows() {}

  /**
   * Prepares {@code sql}, whose {@code %s} stands for {@code (?,?),(?,?),...}, or for {@code
   * ?,?,...} if rows have one column.
   *
   * @param rows at least one
   */
  public static Query select(Handle handle, String sql, List<long[]> rows) {
    int width = rows.get(0).length;
    int count = Integer.highestOneBit(2 * rows.size() - 1);
    String row = width == 1 ? "?" : "(" + "?,".repeat(width - 1) + "?)";
    Query query = handle.createQuery(sql.replace("%s", (row + ",").repeat(count - 1) + row));
    int parameter = 0;
    for (int i = 0; i < count; i++) {
      for (long value : rows.get(Math.min(i, rows.size() - 1))) {
        query.bind(parameter++, value);
      }
    }
    return query;
  }
}
