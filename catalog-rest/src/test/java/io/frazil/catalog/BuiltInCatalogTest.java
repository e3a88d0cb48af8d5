package io.frazil.catalog;

import static io.frazil.catalog.Fixtures.ORDERS;
import static io.frazil.catalog.Fixtures.SCHEMA;
import static io.frazil.catalog.Fixtures.createOrders;
import static io.frazil.catalog.Fixtures.fileAt;
import static io.frazil.catalog.Fixtures.liveFiles;
import static io.frazil.catalog.Fixtures.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.catalog.builtin.BuiltInCatalog;
import io.frazil.catalog.localio.LocalFileIO;
import io.frazil.testkit.Postgres;
import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class BuiltInCatalogTest {
  @TempDir Path directory;
  private String storage;
  private Catalog catalog;

  @BeforeEach
  void open() {
    storage = LocalFileIO.locationOf(directory);
    catalog = Catalogs.inDirectory(directory).catalog();
  }

  @Test
  void keepsTablesOnS3AndPostgresForEveryBroker() throws IOException {
    var database = new PGSimpleDataSource();
    database.setUrl(Postgres.newDatabaseUrl());
    String bucket = "s3://" + S3Server.shared().newBucket() + "/prefix";
    var config =
        CatalogConfig.from(Map.of(), bucket, Optional.of(S3Server.shared().endpoint().toString()));

    try (var first = Catalogs.open(config, database);
        var second = Catalogs.open(config, database)) {
      Table table = createOrders(first.catalog());
      DataFile file = writeFile(table);
      table.newAppend().appendFile(file).commit();

      assertThat(file.location()).startsWith(bucket + "/tables/kafka/orders-");
      assertThat(liveFiles(second.catalog().loadTable(ORDERS))).containsExactly(file.location());
      second.catalog().dropTable(ORDERS, true);
      assertThat(table.io().newInputFile(file.location()).exists()).isFalse();
    }
  }

  @Test
  void commitThatLosesItsReplyIsUnknownAndKeepsItsFiles() throws IOException {
    var loseNextReply = new AtomicBoolean();
    var flaky =
        BuiltInCatalog.open(
            Map.of("warehouse", storage + "/tables"), () -> connection(loseNextReply));
    Table table = createOrders(flaky);
    DataFile file = writeFile(table);

    loseNextReply.set(true);
    assertThatThrownBy(() -> table.newAppend().appendFile(file).commit())
        .isInstanceOf(CommitStateUnknownException.class);

    assertThat(liveFiles(catalog.loadTable(ORDERS))).containsExactly(file.location());
  }

  @Test
  void tableMadeAgainGetsItsOwnFolder() {
    String first = createOrders(catalog).location();
    catalog.dropTable(ORDERS, false);

    assertThat(catalog.createTable(ORDERS, SCHEMA).location()).isNotEqualTo(first);
  }

  @Test
  void longestNameFitsTheFileSystem() {
    createOrders(catalog);

    Table table = catalog.createTable(TableIdentifier.of("kafka", "名".repeat(255)), SCHEMA);

    assertThat(table.location()).startsWith(storage + "/tables/kafka/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "a/b", "a\nb", "a\\b"})
  void refusesNamesThatCannotBeServed(String name) {
    createOrders(catalog);
    var table = TableIdentifier.of("kafka", name);

    assertThatThrownBy(() -> ((SupportsNamespaces) catalog).createNamespace(Namespace.of(name)))
        .hasMessageStartingWith("Invalid namespace");
    assertThatThrownBy(() -> catalog.createTable(table, SCHEMA))
        .hasMessageStartingWith("Invalid name");
    assertThatThrownBy(() -> catalog.renameTable(ORDERS, table))
        .hasMessageStartingWith("Invalid name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/wal", "/tables/../wal", "/tables/a/%2E%2e/b", "/tables2/a", "/tables"})
  void refusesLocationsOutsideTheWarehouse(String path) {
    Table table = createOrders(catalog);
    String outside = storage + path;
    var other = catalog.buildTable(TableIdentifier.of("kafka", "other"), SCHEMA);

    assertThatThrownBy(() -> other.withLocation(outside).create())
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining("outside the warehouse");
    assertThatThrownBy(() -> table.updateLocation().setLocation(outside).commit())
        .isInstanceOf(ForbiddenException.class);
    for (String property : new String[] {"write.metadata.path", "write.data.path"}) {
      assertThatThrownBy(() -> table.updateProperties().set(property, outside).commit())
          .isInstanceOf(ForbiddenException.class);
    }
    assertThat(directory.resolve("wal")).doesNotExist();
  }

  @Test
  void registersNoTableFromOutsideTheWarehouse() {
    var metadata = ((HasTableOperations) createOrders(catalog)).operations().current();
    String outside = storage + "/copy.metadata.json";
    TableMetadataParser.write(metadata, new LocalFileIO().newOutputFile(outside));

    assertThatThrownBy(() -> catalog.registerTable(TableIdentifier.of("kafka", "copy"), outside))
        .isInstanceOf(ForbiddenException.class);
  }

  @Test
  void purgeSparesFilesOutsideTheWarehouse() throws IOException {
    Table table = createOrders(catalog);
    Path logObject = Files.createFile(Files.createDirectory(directory.resolve("wal")).resolve("o"));
    DataFile own = writeFile(table);
    table.newAppend().appendFile(own).appendFile(fileAt(table, storage + "/wal/o")).commit();

    catalog.dropTable(ORDERS, true);

    assertThat(logObject).exists();
    assertThat(LocalFileIO.pathOf(own.location())).doesNotExist();
  }

  /** A connection that, once told to, breaks right after it has run an UPDATE. */
  private Connection connection(AtomicBoolean loseNextReply) throws SQLException {
    Connection real = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("catalog.db"));
    var updated = new AtomicBoolean();
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(real, arguments);
              if (method.getName().equals("prepareStatement")) {
                updated.set(arguments[0].toString().startsWith("UPDATE"));
              } else if (updated.get() && loseNextReply.getAndSet(false)) {
                throw new SQLTransientConnectionException("The connection broke", "08006");
              }
              return result;
            });
  }
}
