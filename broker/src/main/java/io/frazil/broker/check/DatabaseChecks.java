package io.frazil.broker.check;

import io.frazil.broker.app.Broker;
import io.frazil.wal.WalConfig;
import io.frazil.wal.db.DatabaseConfig;
import io.frazil.wal.db.DatabaseInspection;
import io.frazil.wal.identity.IdentityInspection;
import io.frazil.wal.membership.Member;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.ObjectStores;
import io.frazil.wal.store.StoreConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Looks at the metadata database, and compares it with the store. */
record DatabaseChecks(Checklist list, WalConfig config, AwsNeeds needs) {
  private static final Needs DATABASE = Needs.settings(DatabaseConfig.URL);

  /** Returns the brokers on record, or empty if the database cannot say. */
  Optional<List<Member>> run(boolean storeReadable) {
    Optional<List<Member>> members =
        list.obtain(
                "database connect",
                DATABASE,
                () -> new DatabaseInspection(config.database().jdbcUrl()),
                database -> "Using " + database.description() + ".")
            .flatMap(database -> inspect(database, storeReadable));
    if (members.isEmpty() || !storeReadable) {
      list.skip("identity", "The database and the store can be compared once both can be read.");
    }
    return members;
  }

  private Optional<List<Member>> inspect(DatabaseInspection database, boolean storeReadable) {
    try (database) {
      if (!list.require("database rights", DATABASE, () -> rights(database))) {
        return Optional.empty();
      }
      if (storeReadable) {
        list.require(
            "identity", needs.onContent("s3:GetObject", "kms:Decrypt"), () -> identity(database));
      }
      return list.obtain(
          "brokers",
          DATABASE,
          () -> database.read(Membership::onRecord).orElse(List.of()),
          members -> members.size() + " on record.");
    }
  }

  private static String rights(DatabaseInspection database) throws SQLException {
    return database.requireUsable(Broker.MIGRATIONS)
        ? "Its tables are up to date, and may be written."
        : "The next broker to start can create or migrate its tables.";
  }

  private String identity(DatabaseInspection database) {
    StoreConfig storage = config.store();
    // Opening a directory would create it.
    boolean exists =
        storage.isS3() || Files.exists(Path.of(storage.url()).resolve(ObjectStores.LOG_FOLDER));
    Optional<ObjectStore> store =
        exists ? Optional.of(ObjectStores.open(storage)) : Optional.empty();
    try {
      return IdentityInspection.compare(database, store)
          .map(cluster -> "The database and the store belong to cluster " + cluster + ".")
          .orElse("The database and the store are both unused.");
    } finally {
      store.ifPresent(ObjectStore::close);
    }
  }
}
