package io.frazil.wal.db;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A database in one file, which one broker has to itself. */
final class SqliteEngine implements Engine {
  static final String URL_PREFIX = "jdbc:sqlite:";

  /** Our own writers queue in the pool, so only an outside tool can make one wait this long. */
  private static final int BUSY_TIMEOUT_MILLIS = 30_000;

  private final Path file;
  private final FileChannel lockFile;

  SqliteEngine(String jdbcUrl) {
    String path = jdbcUrl.substring(URL_PREFIX.length());
    if (path.isEmpty() || path.startsWith(":") || path.startsWith("file:") || path.contains("?")) {
      throw new DatabaseException(
          "A SQLite metadata.url is jdbc:sqlite: followed by the path of a file, with no options.");
    }
    this.file = Path.of(path).toAbsolutePath();
    this.lockFile = lock(file);
  }

  /** The system drops the lock when the process dies, so a restart never waits for it. */
  private static FileChannel lock(Path file) {
    try {
      Files.createDirectories(Objects.requireNonNullElse(file.getParent(), file));
      FileChannel channel = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE);
      if (!tryLock(channel)) {
        channel.close();
        throw new DatabaseException(
            ("Another broker is using the SQLite database %s. Stop it, or give this one its own"
                    + " data.dir. Several brokers can share only a PostgreSQL metadata.url.")
                .formatted(file));
      }
      return channel;
    } catch (IOException e) {
      throw new DatabaseException("Cannot open the SQLite database %s: %s".formatted(file, e), e);
    }
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }

  @Override
  public String description() {
    return "the SQLite database " + file;
  }

  @Override
  public DataSource writeConnections() {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    // A deferred transaction that reads and then writes fails without waiting if it lost a race.
    config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
    config.enforceForeignKeys(true);
    // Otherwise the driver matches every statement against a pattern and queries after each insert.
    config.setGetGeneratedKeys(false);
    return connections(config);
  }

  @Override
  public DataSource readConnections() {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    return connections(config);
  }

  @Override
  public DataSource migrationConnections() {
    return writeConnections();
  }

  private DataSource connections(SQLiteConfig config) {
    config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl(URL_PREFIX + file);
    return source;
  }

  @Override
  public int maxWriters() {
    return 1;
  }

  @Override
  public boolean isExclusive() {
    return true;
  }

  @Override
  public Map<String, String> columnTypes() {
    return Map.of("blob", "BLOB", "autoId", "INTEGER PRIMARY KEY AUTOINCREMENT");
  }

  @Override
  public void migrateAlone(Runnable migration) {
    migration.run();
  }

  @Override
  public void close() {
    try {
      lockFile.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
