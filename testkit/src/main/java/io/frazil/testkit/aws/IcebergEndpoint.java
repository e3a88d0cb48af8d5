package io.frazil.testkit.aws;

import com.fasterxml.jackson.databind.JsonNode;
import io.frazil.testkit.aws.Dialect.Operation;
import io.frazil.testkit.aws.TableStore.Stored;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.apache.iceberg.util.JsonUtil;

/** The part of Iceberg's REST protocol that AWS serves. */
final class IcebergEndpoint {
  private static final long METADATA_LIMIT_BYTES = 50_000_000;

  final AtomicInteger callsToThrottle = new AtomicInteger();
  volatile Function<String, Map<String, String>> configByLocation = location -> Map.of();

  private final Dialect dialect;
  private final TableStore store;

  IcebergEndpoint(Dialect dialect, TableStore store) {
    this.dialect = dialect;
    this.store = store;
  }

  Answer serve(Call call, Iam.Caller caller) {
    if (callsToThrottle.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      throw dialect.throttling();
    }
    if (call.rawPath.equals("/iceberg/v1/config")) {
      dialect.authorize(caller, Operation.CONFIG, "", "");
      if (!dialect.warehouse().equals(call.query().get("warehouse"))) {
        throw new Refusal(404, "no_such_warehouse", "The specified warehouse does not exist.");
      }
      return Answer.json(
          Map.of("defaults", Map.of("prefix", dialect.prefix()), "overrides", Map.of()));
    }
    String root = "/iceberg/v1/" + dialect.prefix() + "/";
    if (!call.rawPath.startsWith(root)) {
      throw new Refusal(404, "no_such_bucket", "The specified bucket does not exist.");
    }
    List<String> segments = call.segments();
    List<String> path = segments.subList(root.split("/", -1).length - 2, segments.size());
    Operation operation = operationOf(call, path);
    String namespace = path.size() > 1 ? path.get(1) : "";
    String table = path.size() > 3 ? path.get(3) : "";
    if (operation == Operation.CREATE_NAMESPACE) {
      namespace = String.join("\u001f", JsonUtil.getStringList("namespace", call.json()));
    } else if (operation == Operation.CREATE_TABLE) {
      table = call.json().path("name").asText();
    }
    dialect.authorize(caller, operation, namespace, table);
    if (!namespace.isEmpty()) {
      dialect.checkNamespace(namespace);
      if (operation != Operation.CREATE_NAMESPACE && !store.namespaces.contains(namespace)) {
        throw new Refusal(404, "no_such_namespace", "The specified namespace does not exist.");
      }
    }
    return table.isEmpty()
        ? onNamespace(call, operation, namespace)
        : onTable(call, operation, TableIdentifier.of(namespace, table));
  }

  private static Operation operationOf(Call call, List<String> path) {
    String route = call.method + " " + path.get(0);
    for (int i = 1; i < path.size(); i++) {
      route += "/" + (i % 2 == 1 ? "*" : path.get(i));
    }
    return switch (route) {
      case "GET namespaces" -> Operation.LIST_NAMESPACES;
      case "POST namespaces" -> Operation.CREATE_NAMESPACE;
      case "GET namespaces/*" -> Operation.LOAD_NAMESPACE;
      case "GET namespaces/*/tables" -> Operation.LIST_TABLES;
      case "POST namespaces/*/tables" -> Operation.CREATE_TABLE;
      case "HEAD namespaces/*/tables/*" -> Operation.TABLE_EXISTS;
      case "GET namespaces/*/tables/*" -> Operation.LOAD_TABLE;
      case "POST namespaces/*/tables/*" -> Operation.UPDATE_TABLE;
      case "DELETE namespaces/*/tables/*" -> Operation.DROP_TABLE;
      default -> throw Refusal.badRequest(route + " is not supported.");
    };
  }

  private Answer onNamespace(Call call, Operation operation, String namespace) {
    if (operation == Operation.LIST_NAMESPACES) {
      return Answer.json(Map.of("namespaces", store.namespaces.stream().map(List::of).toList()));
    } else if (operation == Operation.LIST_TABLES) {
      return Answer.json(
          Map.of(
              "identifiers",
              store.all().stream()
                  .filter(table -> table.name.namespace().toString().equals(namespace))
                  .map(table -> Map.of("namespace", List.of(namespace), "name", table.name.name()))
                  .toList()));
    } else if (operation == Operation.CREATE_NAMESPACE) {
      if (!Set.of("owner").containsAll(propertiesOf(call.json()).keySet())) {
        throw Refusal.badRequest("The only property of a namespace is its owner.");
      } else if (!store.namespaces.add(namespace)) {
        throw new Refusal(409, "namespace_already_exists", "The namespace exists already.");
      }
    }
    return Answer.json(Map.of("namespace", List.of(namespace), "properties", Map.of()));
  }

  private Answer onTable(Call call, Operation operation, TableIdentifier name) {
    if (operation == Operation.CREATE_TABLE) {
      return loaded(create(name, call.json()).metadata);
    }
    Stored table = store.get(name);
    if (table.metadataBytes > METADATA_LIMIT_BYTES) {
      throw Refusal.badRequest("The table's metadata is too large.");
    }
    if (operation == Operation.UPDATE_TABLE) {
      return loaded(update(table, UpdateTableRequestParser.fromJson(call.text())));
    } else if (operation == Operation.DROP_TABLE) {
      if (Boolean.parseBoolean(call.query().get("purgeRequested")) != dialect.purgesOnDrop()) {
        throw Refusal.badRequest("purgeRequested must be " + dialect.purgesOnDrop());
      }
      store.drop(name);
    }
    return operation == Operation.LOAD_TABLE ? loaded(table.metadata) : Answer.noContent();
  }

  private Stored create(TableIdentifier name, JsonNode request) {
    if (request.path("stage-create").asBoolean()) {
      throw Refusal.badRequest("Stage-create is currently not supported.");
    }
    Schema schema = SchemaParser.fromJson(request.path("schema"));
    dialect.checkSchema(Optional.empty(), schema);
    PartitionSpec spec =
        request.hasNonNull("partition-spec")
            ? PartitionSpecParser.fromJson(schema, request.path("partition-spec"))
            : PartitionSpec.unpartitioned();
    String location =
        dialect.locate(name, Optional.ofNullable(request.path("location").textValue()));
    return store.create(
        name,
        TableMetadata.newTableMetadata(
            schema, spec, SortOrder.unsorted(), location, propertiesOf(request)));
  }

  private TableMetadata update(Stored table, UpdateTableRequest request) {
    synchronized (table) {
      TableMetadata base = table.metadata;
      TableMetadata.Builder next = TableMetadata.buildFrom(base);
      try {
        request.requirements().forEach(requirement -> requirement.validate(base));
      } catch (CommitFailedException e) {
        throw new Refusal(409, "commit_failed", String.valueOf(e.getMessage()));
      }
      request.updates().forEach(update -> update.applyTo(next));
      TableMetadata updated = next.build();
      dialect.checkSchema(Optional.of(base.schema()), updated.schema());
      table.swap(base, updated);
      return table.metadata;
    }
  }

  private Answer loaded(TableMetadata metadata) {
    var response =
        LoadTableResponse.builder()
            .withTableMetadata(metadata)
            .addAllConfig(configByLocation.apply(metadata.location()))
            .build();
    return Answer.text(200, Map.of(), LoadTableResponseParser.toJson(response));
  }

  private static Map<String, String> propertiesOf(JsonNode request) {
    return request.hasNonNull("properties")
        ? JsonUtil.getStringMap("properties", request)
        : Map.of();
  }
}
