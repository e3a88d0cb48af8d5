package io.frazil.broker.check;

import io.frazil.broker.app.BrokerConfig;
import io.frazil.broker.check.Finding.Verdict;
import io.frazil.catalog.Catalogs;
import io.frazil.catalog.TableCatalog;
import io.frazil.catalog.profile.ServiceMaintenance;
import io.frazil.wal.store.StoreConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.sqlite.SQLiteDataSource;

/** Takes a table through what the compactor does with one. */
record CatalogChecks(Checklist list, BrokerConfig config, AwsNeeds needs) {
  private static final int HISTORY_HOURS = 1;

  void run(boolean storeWritable) {
    if (config.catalog().uri().isEmpty() && !storeWritable) {
      list.skip("catalog", "The built-in catalog can be tried once the storage works.");
      return;
    }
    StoreConfig store = config.wal().store();
    boolean onDisk = config.catalog().uri().isEmpty() && !store.isS3();
    try (Scratch scratch = onDisk ? Scratch.near(Path.of(store.url())) : Scratch.temporary();
        Catalogs catalogs = onDisk ? Catalogs.inDirectory(scratch.directory()) : open(scratch)) {
      tryCatalog(catalogs.tables());
    } catch (IOException e) {
      list.report(Verdict.FAIL, "catalog", "Cannot make a temporary directory: " + e);
    }
  }

  /** The built-in catalog gets a database of its own, so that the real one stays as it is. */
  private Catalogs open(Scratch scratch) {
    var database = new SQLiteDataSource();
    database.setUrl("jdbc:sqlite:" + scratch.directory().resolve("catalog.db"));
    return Catalogs.open(config.catalog(), database);
  }

  private void tryCatalog(TableCatalog catalog) {
    if (!list.require("catalog connect", needs.toConnect(), () -> connect(catalog))) {
      list.skip("table", "A table can be tried once the catalog answers.");
      return;
    }
    var name = TableIdentifier.of(needs.namespace(), ProbeTable.NAME);
    // A broker needs this right only while the namespace is missing, and then the next check fails.
    list.prefer(
        "catalog namespace", needs.toCreateNamespace(), () -> createNamespace(catalog, name));
    Optional<ProbeTable> created =
        list.obtain(
            "table create",
            needs.toCreateTable(),
            () -> new ProbeTable(catalog, name),
            unused -> name.toString());
    if (created.isEmpty()) {
      list.skip("table", "Writing and reading need a table.");
      return;
    }
    tryTable(created.get());
    catalog.maintenance().ifPresent(maintenance -> tryMaintenance(maintenance, name));
    list.tidy(
        "table drop",
        "The table %s is left, and the next check uses it again.".formatted(name),
        needs.toDropTable(),
        created.get()::drop);
  }

  private String connect(TableCatalog catalog) {
    var unused = catalog.catalog().get();
    return "Using %s%s."
        .formatted(
            catalog.profile().name(), config.catalog().uri().map(uri -> " at " + uri).orElse(""));
  }

  /** It is never dropped: a broker may be about to use it, and Glue would drop its tables too. */
  private String createNamespace(TableCatalog catalog, TableIdentifier table) {
    try {
      ((SupportsNamespaces) catalog.catalog().get()).createNamespace(table.namespace());
      return config.catalog().uri().isPresent()
          ? "Created %s, which stays for the brokers.".formatted(table.namespace())
          : "%s can be created.".formatted(table.namespace());
    } catch (AlreadyExistsException e) {
      return "%s exists.".formatted(table.namespace());
    }
  }

  private void tryTable(ProbeTable table) {
    boolean loaded =
        list.require(
            "table load",
            needs.toLoadTable(),
            () -> {
              table.reload();
              return "Loaded its metadata.";
            });
    Optional<DataFile> file =
        loaded
            ? list.obtain(
                "table write",
                needs.toWriteFiles(table.location()),
                table::writeFile,
                unused -> "Wrote a Parquet file.")
            : Optional.empty();
    boolean committed =
        file.isPresent()
            && list.require(
                "table commit",
                needs.toCommit(),
                () -> {
                  table.commit(file.get());
                  return "Committed it.";
                });
    if (!committed) {
      list.skip("table read", "There is no row to read back.");
      return;
    }
    list.require(
        "table read",
        needs.toReadFiles(table.location()),
        () -> {
          table.readBack();
          return "Read the row back.";
        });
  }

  private void tryMaintenance(ServiceMaintenance maintenance, TableIdentifier table) {
    list.prefer(
        "table history",
        needs.toMaintain("s3tables:PutTableMaintenanceConfiguration"),
        () -> {
          maintenance.keepSnapshots(table, HISTORY_HOURS);
          return "Set how long snapshots are kept.";
        });
    list.prefer(
        "table maintenance",
        needs.toMaintain("s3tables:GetTableMaintenanceJobStatus"),
        () -> "Read the status of %d jobs.".formatted(maintenance.jobs(table).size()));
  }
}
