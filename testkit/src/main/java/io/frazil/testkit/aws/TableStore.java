package io.frazil.testkit.aws;

import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** The service's own view of its tables, under no rule and no policy. */
final class TableStore implements AutoCloseable {
  /** One table's pointer to its metadata. */
  final class Stored {
    final TableIdentifier name;
    volatile TableMetadata metadata;
    volatile long metadataBytes;

    private Stored(TableIdentifier name, TableMetadata first) {
      this.name = name;
      this.metadata = write(first);
    }

    synchronized void swap(TableMetadata base, TableMetadata next) {
      if (!base.metadataFileLocation().equals(metadata.metadataFileLocation())) {
        throw new CommitFailedException("The table %s has changed", name);
      }
      metadata = write(next);
    }

    private TableMetadata write(TableMetadata next) {
      String location =
          "%s/metadata/%s.metadata.json".formatted(next.location(), UUID.randomUUID());
      String json = TableMetadataParser.toJson(next);
      try (OutputStream out = files.newOutputFile(location).createOrOverwrite()) {
        out.write(json.getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      metadataBytes = json.length();
      return TableMetadataParser.fromJson(location, json);
    }

    Table asTable() {
      return new BaseTable(new Operations(this), name.toString(), report -> {});
    }
  }

  final S3FileIO files = new S3FileIO();
  final Set<String> namespaces = ConcurrentHashMap.newKeySet();
  private final Map<TableIdentifier, Stored> tables = new ConcurrentHashMap<>();

  TableStore() {
    files.initialize(
        Map.of(
            "s3.client-factory-impl", "org.apache.iceberg.aws.s3.DefaultS3FileIOAwsClientFactory",
            "s3.endpoint", S3Server.shared().endpoint().toString(),
            "s3.path-style-access", "true"));
  }

  synchronized Stored create(TableIdentifier name, TableMetadata metadata) {
    if (tables.containsKey(name)) {
      throw new Refusal(409, "table_already_exists", "The table exists already.");
    }
    var stored = new Stored(name, metadata);
    tables.put(name, stored);
    return stored;
  }

  Stored get(TableIdentifier name) {
    Stored stored = tables.get(name);
    if (stored == null) {
      throw new Refusal(404, "no_such_table", "The specified table does not exist.");
    }
    return stored;
  }

  List<Stored> all() {
    return List.copyOf(tables.values());
  }

  void drop(TableIdentifier name) {
    tables.remove(get(name).name);
  }

  @Override
  public void close() {
    files.close();
  }

  private final class Operations implements TableOperations {
    private final Stored stored;
    private TableMetadata current;

    Operations(Stored stored) {
      this.stored = stored;
      this.current = stored.metadata;
    }

    @Override
    public TableMetadata current() {
      return current;
    }

    @Override
    public TableMetadata refresh() {
      current = stored.metadata;
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      stored.swap(base, next);
      refresh();
    }

    @Override
    public FileIO io() {
      return files;
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return current.location() + "/metadata/" + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), current.properties());
    }
  }
}
