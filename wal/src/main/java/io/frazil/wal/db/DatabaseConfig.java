package io.frazil.wal.db;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;

/** Where the metadata database is. The URL may hold a password. */
public record DatabaseConfig(String jdbcUrl) {
  public static final String URL = "metadata.url";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            URL,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.HIGH,
            "The database that orders the log:"
                + " `jdbc:postgresql://HOST:PORT/DATABASE?user=NAME&password=SECRET`, or"
                + " `jdbc:sqlite:PATH` for a single broker. By default SQLite under `data.dir`."
                + " Required when `storage.url` is on S3.");
  }

  /**
   * Reads {@code metadata.url}.
   *
   * @param remoteStorage whether the records outlive this machine, so that their order must too
   */
  public static DatabaseConfig from(
      Map<String, String> settings, Path dataDir, boolean remoteStorage) {
    if (definition().parse(settings).get(URL) instanceof Password url && !url.value().isEmpty()) {
      return new DatabaseConfig(url.value());
    }
    if (remoteStorage) {
      throw new ConfigException(
          "storage.url is on S3, so metadata.url must be set: the records cannot be read without"
              + " the database, and a default file would vanish with this machine. Use"
              + " jdbc:postgresql://..., or jdbc:sqlite:PATH on a volume that lasts.");
    }
    return new DatabaseConfig(
        SqliteEngine.URL_PREFIX + dataDir.toAbsolutePath().resolve("metadata.db"));
  }

  @Override
  public String toString() {
    return "DatabaseConfig[hidden]";
  }
}
