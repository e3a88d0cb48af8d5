package io.frazil.wal.cleanup;

import io.frazil.wal.store.StoredObject;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The SQL of clean-up. */
final class CondemnedObjects {
  private static final String UNREFERENCED =
      " AND NOT EXISTS (SELECT 1 FROM log_index i WHERE i.object_key = log_objects.object_key)";

  private CondemnedObjects() {}

  /** Objects that have lost their last row, and WAL objects that never had one. */
  static List<String> unreferenced(Handle handle, int limit) {
    String select = "SELECT object_key FROM log_objects WHERE condemned_at IS NULL" + UNREFERENCED;
    return handle
        .select(
            select
                + " AND first_death_at IS NOT NULL UNION ALL "
                + select
                + " AND tier = 0 AND first_death_at IS NULL LIMIT ?",
            limit)
        .mapTo(String.class)
        .list();
  }

  static void condemn(Handle transaction, List<String> keys, long now) {
    try (PreparedBatch batch =
        transaction.prepareBatch(
            "UPDATE log_objects SET condemned_at = ?, first_death_at = COALESCE(first_death_at, ?)"
                + " WHERE object_key = ?"
                + UNREFERENCED)) {
      keys.forEach(key -> batch.add(now, now, key));
      batch.execute();
    }
  }

  /** Returns false if the object was committed after all. Otherwise it now never can be. */
  static boolean condemnUpload(Handle transaction, StoredObject upload, long now) {
    return transaction.execute(
            """
            INSERT INTO log_objects (object_key, tier, size_bytes, footer_bytes, created_at,
              first_death_at, condemned_at)
            VALUES (?, 0, ?, 0, ?, ?, ?) ON CONFLICT DO NOTHING
            """,
            upload.key(),
            upload.size(),
            upload.modified().toEpochMilli(),
            now,
            now)
        == 1;
  }

  static boolean isKnown(Handle handle, String key) {
    return handle
        .select("SELECT 1 FROM log_objects WHERE object_key = ?", key)
        .mapTo(int.class)
        .findOne()
        .isPresent();
  }

  /**
   * The next keys after {@code afterKey} that were condemned by {@code cutoff}. It looks for rows
   * once more, since a merge may have been adding some at the moment of condemnation.
   */
  static List<String> due(Handle handle, long cutoff, String afterKey, int limit) {
    return handle
        .select(
            "SELECT object_key FROM log_objects"
                + " WHERE first_death_at IS NOT NULL AND condemned_at <= ? AND object_key > ?"
                + UNREFERENCED
                + " ORDER BY object_key LIMIT ?",
            cutoff,
            afterKey,
            limit)
        .mapTo(String.class)
        .list();
  }

  static void forget(Handle transaction, Collection<String> keys) {
    try (PreparedBatch batch =
        transaction.prepareBatch("DELETE FROM log_objects WHERE object_key = ?")) {
      keys.forEach(batch::add);
      batch.execute();
    }
  }
}
