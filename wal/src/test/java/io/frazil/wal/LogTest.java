package io.frazil.wal;

import io.frazil.testkit.S3Server;
import io.frazil.wal.db.DatabaseKind;
import io.frazil.wal.store.StoreConfig;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Nested;

/** Runs the contract on each pair of a database and a store. */
class LogTest {
  abstract static class OnDirectory extends LogContract {
    @Override
    StoreConfig newStorage(Path directory) {
      return StoreConfig.directory(directory);
    }
  }

  abstract static class OnS3 extends LogContract {
    @Override
    StoreConfig newStorage(Path directory) {
      S3Server server = S3Server.shared();
      return new StoreConfig(
          URI.create("s3://" + server.newBucket() + "/log"),
          Optional.of(server.endpoint()),
          Optional.empty(),
          Optional.empty());
    }
  }

  @Nested
  class SqliteAndDirectory extends OnDirectory {
    @Override
    DatabaseKind database() {
      return DatabaseKind.SQLITE;
    }
  }

  @Nested
  class PostgresAndDirectory extends OnDirectory {
    @Override
    DatabaseKind database() {
      return DatabaseKind.POSTGRES;
    }
  }

  @Nested
  class SqliteAndS3 extends OnS3 {
    @Override
    DatabaseKind database() {
      return DatabaseKind.SQLITE;
    }
  }

  @Nested
  class PostgresAndS3 extends OnS3 {
    @Override
    DatabaseKind database() {
      return DatabaseKind.POSTGRES;
    }
  }
}
