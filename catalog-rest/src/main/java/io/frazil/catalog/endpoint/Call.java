package io.frazil.catalog.endpoint;

import static java.util.Objects.requireNonNull;

import io.frazil.catalog.builtin.BuiltInCatalog;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTUtil;

/** A request that matched a route, with its parts decoded on demand. */
record Call(
    BuiltInCatalog catalog,
    CatalogCaller caller,
    Map<String, String> pathVariables,
    Map<String, String> query,
    String json) {
  private static final String LEVEL_SEPARATOR = "\u001f";

  Namespace namespace() {
    return split(variable("{namespace}"));
  }

  TableIdentifier table() {
    return TableIdentifier.of(namespace(), variable("{table}"));
  }

  TableIdentifier view() {
    return TableIdentifier.of(namespace(), variable("{view}"));
  }

  Namespace parent() {
    return split(query.getOrDefault("parent", ""));
  }

  /** PyIceberg sends {@code True}. */
  boolean purgeRequested() {
    return Boolean.parseBoolean(query.get("purgeRequested"));
  }

  SnapshotMode snapshots() {
    return SnapshotMode.valueOf(query.getOrDefault("snapshots", "all").toUpperCase(Locale.ROOT));
  }

  <T extends RESTRequest> T body(Class<T> type) {
    T request = RestJson.read(json, type);
    request.validate();
    return request;
  }

  private String variable(String name) {
    return RESTUtil.decodePathSegment(requireNonNull(pathVariables.get(name)));
  }

  private static Namespace split(String levels) {
    return levels.isEmpty() ? Namespace.empty() : Namespace.of(levels.split(LEVEL_SEPARATOR, -1));
  }
}
