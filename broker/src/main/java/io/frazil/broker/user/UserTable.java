package io.frazil.broker.user;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jdbi.v3.core.Handle;

/** The SQL of users. */
final class UserTable {
  private UserTable() {}

  /** The cluster's secret, which is {@code proposed} if this broker is the first. */
  static String clusterSecret(Handle handle, String proposed) {
    handle.execute(
        "INSERT INTO user_state (only_row, version, cluster_secret) VALUES (1, 0, ?) ON CONFLICT DO NOTHING",
        proposed);
    return handle.select("SELECT cluster_secret FROM user_state").mapTo(String.class).one();
  }

  static long version(Handle handle) {
    return handle.select("SELECT version FROM user_state").mapTo(long.class).one();
  }

  /** Keeps other changes out until the transaction ends. */
  static void beginChange(Handle handle) {
    handle.execute("UPDATE user_state SET version = version + 1");
  }

  static int count(Handle handle) {
    return handle
        .select(
            "SELECT COUNT(*) FROM (SELECT user_name FROM user_passwords UNION SELECT user_name FROM user_keys) AS names")
        .mapTo(int.class)
        .one();
  }

  static Map<String, User> all(Handle handle) {
    return select(handle, "");
  }

  /** A copy that the caller may change, with no secrets if there is no such user. */
  static User one(Handle handle, String name) {
    return select(handle, " WHERE user_name = ?", name)
        .getOrDefault(name, User.withoutSecrets(name));
  }

  static void replace(Handle handle, User user) {
    handle.execute("DELETE FROM user_passwords WHERE user_name = ?", user.name());
    handle.execute("DELETE FROM user_keys WHERE user_name = ?", user.name());
    for (ScramSecret password : user.passwords().values()) {
      handle.execute(
          "INSERT INTO user_passwords (user_name, mechanism, salt, iterations, stored_key, server_key) VALUES (?, ?, ?, ?, ?, ?)",
          user.name(),
          password.mechanism().mechanismName(),
          password.salt(),
          password.iterations(),
          password.storedKey(),
          password.serverKey());
    }
    for (ApiKey key : user.keys()) {
      handle.execute(
          "INSERT INTO user_keys (key_id, user_name, sha256, created_at) VALUES (?, ?, ?, ?)",
          key.id(),
          user.name(),
          key.sha256(),
          key.created().toEpochMilli());
    }
  }

  private static Map<String, User> select(Handle handle, String where, Object... arguments) {
    var users = new TreeMap<String, User>();
    handle
        .select("SELECT * FROM user_passwords" + where, arguments)
        .map(
            (row, context) ->
                Map.entry(
                    row.getString("user_name"),
                    new ScramSecret(
                        ScramMechanism.forMechanismName(row.getString("mechanism")),
                        row.getString("salt"),
                        row.getInt("iterations"),
                        row.getString("stored_key"),
                        row.getString("server_key"))))
        .forEach(
            owned ->
                users
                    .computeIfAbsent(owned.getKey(), User::withoutSecrets)
                    .passwords()
                    .put(owned.getValue().mechanism(), owned.getValue()));
    handle
        .select("SELECT * FROM user_keys" + where + " ORDER BY created_at, key_id", arguments)
        .map(
            (row, context) ->
                new ApiKey(
                    row.getString("key_id"),
                    row.getString("user_name"),
                    row.getString("sha256"),
                    Instant.ofEpochMilli(row.getLong("created_at"))))
        .forEach(key -> users.computeIfAbsent(key.user(), User::withoutSecrets).keys().add(key));
    return users;
  }
}
