package io.frazil.wal.topic;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The SQL of topics. */
final class TopicTable {
  record Row(long key, Topic topic, boolean held) {}

  private TopicTable() {}

  static long version(Handle handle) {
    return handle.select("SELECT version FROM topics_version").mapTo(long.class).one();
  }

  /** Begins a change. Other changes wait until the transaction ends. */
  static void raiseVersion(Handle transaction) {
    transaction.execute("UPDATE topics_version SET version = version + 1");
  }

  /** The topics that are live or held, oldest first. */
  static List<Row> visible(Handle handle) {
    return select(handle, "(NOT deleted OR held)");
  }

  static Optional<Row> visible(Handle handle, Uuid id) {
    return select(handle, "(NOT deleted OR held) AND topic_id = ?", id.toString()).stream()
        .findAny();
  }

  /** One statement, so that no topic is ever seen without its settings. */
  private static List<Row> select(Handle handle, String condition, Object... values) {
    Map<Long, Row> bare = new LinkedHashMap<>();
    Map<Long, Map<String, String>> settings = new HashMap<>();
    handle
        .select(
            """
            SELECT t.topic_key, topic_id, t.name, partitions, deleted, held, s.name, setting
            FROM topics t LEFT JOIN topic_settings s ON s.topic_key = t.topic_key
            WHERE %s ORDER BY t.topic_key
            """
                .formatted(condition),
            values)
        .reduceResultSet(
            bare,
            (rows, row, context) -> {
              long key = row.getLong(1);
              Uuid id = Uuid.fromString(row.getString(2));
              Topic topic =
                  new Topic(id, row.getString(3), row.getInt(4), Map.of(), row.getBoolean(5));
              rows.put(key, new Row(key, topic, row.getBoolean(6)));
              if (row.getString(7) != null) {
                settings
                    .computeIfAbsent(key, unused -> new HashMap<>())
                    .put(row.getString(7), row.getString(8));
              }
              return rows;
            });
    return bare.values().stream()
        .map(row -> withSettings(row, settings.getOrDefault(row.key(), Map.of())))
        .toList();
  }

  private static Row withSettings(Row row, Map<String, String> settings) {
    Topic bare = row.topic();
    return new Row(
        row.key(),
        new Topic(bare.id(), bare.name(), bare.partitions(), settings, bare.deleted()),
        row.held());
  }

  /** The live name that equals {@code name} when dots and underscores count as the same. */
  static Optional<String> liveNameLike(Handle handle, String name) {
    return handle
        .select(
            "SELECT name FROM topics WHERE NOT deleted AND REPLACE(name, '.', '_') = ?",
            name.replace('.', '_'))
        .mapTo(String.class)
        .findFirst();
  }

  static long livePartitions(Handle handle) {
    return handle
        .select("SELECT COALESCE(SUM(partitions), 0) FROM topics WHERE NOT deleted")
        .mapTo(long.class)
        .one();
  }

  static Row insert(Handle transaction, Topic topic) {
    long key =
        transaction
            .select(
                """
                INSERT INTO topics (topic_id, name, partitions, deleted, held)
                VALUES (?, ?, ?, FALSE, TRUE) RETURNING topic_key
                """,
                topic.id().toString(),
                topic.name(),
                topic.partitions())
            .mapTo(long.class)
            .one();
    replaceSettings(transaction, key, topic.settings());
    return new Row(key, topic, true);
  }

  static void replaceSettings(Handle transaction, long key, Map<String, String> settings) {
    transaction.execute("DELETE FROM topic_settings WHERE topic_key = ?", key);
    try (PreparedBatch batch =
        transaction.prepareBatch(
            "INSERT INTO topic_settings (topic_key, name, setting) VALUES (?, ?, ?)")) {
      settings.forEach((name, value) -> batch.add(key, name, value));
      batch.execute();
    }
  }

  static void setPartitions(Handle transaction, long key, int partitions) {
    transaction.execute("UPDATE topics SET partitions = ? WHERE topic_key = ?", partitions, key);
  }

  static void markDeleted(Handle transaction, long key) {
    transaction.execute("UPDATE topics SET deleted = TRUE WHERE topic_key = ?", key);
  }

  static void setHeld(Handle transaction, long key, boolean held) {
    transaction.execute("UPDATE topics SET held = ? WHERE topic_key = ?", held, key);
  }
}
