package io.frazil.catalog;

import io.frazil.catalog.builtin.BuiltInCatalog;
import io.frazil.catalog.builtin.ConnectionSource;
import io.frazil.catalog.connect.OutsideCatalog;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.localio.LocalFileIO;
import io.frazil.catalog.profile.Profile;
import io.frazil.catalog.profile.ServiceMaintenance;
import io.frazil.catalog.s3tables.S3TablesMaintenance;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.iceberg.catalog.Catalog;

/** The broker's catalog. It connects on first use, so a broker starts while the catalog is down. */
public final class Catalogs implements AutoCloseable {
  private final LazyCatalog<?> catalog;
  private final Optional<RestEndpoint> endpoint;
  private final Optional<S3TablesMaintenance> maintenance;
  private final TableCatalog tables;

  private Catalogs(CatalogConfig config, LazyCatalog<?> catalog, Optional<RestEndpoint> endpoint) {
    this.catalog = catalog;
    this.endpoint = endpoint;
    this.maintenance =
        config.profile().equals(Profile.S3_TABLES)
            ? Optional.of(new S3TablesMaintenance(config.properties()))
            : Optional.empty();
    this.tables =
        new TableCatalog(
            catalog::get,
            config.profile(),
            config.location(),
            maintenance.map(ServiceMaintenance.class::cast));
  }

  /** Only the built-in catalog uses {@code database}, borrowing a connection per statement. */
  public static Catalogs open(CatalogConfig config, DataSource database) {
    if (config.uri().isEmpty()) {
      return builtIn(config, database::getConnection);
    }
    var catalog =
        new LazyCatalog<>(
            retire -> OutsideCatalog.connect(config.properties(), config.profile(), retire));
    return new Catalogs(config, catalog, Optional.empty());
  }

  /** A built-in catalog that keeps its files and a SQLite database in an existing directory. */
  public static Catalogs inDirectory(Path directory) {
    String database = "jdbc:sqlite:" + directory.resolve("catalog.db") + "?busy_timeout=30000";
    return builtIn(
        CatalogConfig.from(Map.of(), LocalFileIO.locationOf(directory), Optional.empty()),
        () -> DriverManager.getConnection(database));
  }

  private static Catalogs builtIn(CatalogConfig config, ConnectionSource connections) {
    var catalog =
        new LazyCatalog<>(retire -> BuiltInCatalog.open(config.properties(), connections));
    return new Catalogs(config, catalog, Optional.of(new RestEndpoint(catalog::get)));
  }

  /**
   * The catalog, which is also a {@link org.apache.iceberg.catalog.SupportsNamespaces}. Throws
   * while it cannot be reached; the next call tries again.
   */
  public Catalog catalog() {
    return catalog.get();
  }

  /** The same catalog with the rules that a writer must keep. */
  public TableCatalog tables() {
    return tables;
  }

  /** The REST protocol of the built-in catalog; empty with an outside one. */
  public Optional<RestEndpoint> endpoint() {
    return endpoint;
  }

  @Override
  public void close() {
    maintenance.ifPresent(S3TablesMaintenance::close);
    catalog.close();
  }
}
