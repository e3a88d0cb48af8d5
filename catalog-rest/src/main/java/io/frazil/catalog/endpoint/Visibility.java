package io.frazil.catalog.endpoint;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * To a caller who may not describe something, it does not exist. "Forbidden" would break engines,
 * which probe for names such as {@code kafka.orders.snapshots} and expect "not found".
 */
final class Visibility {
  private Visibility() {}

  static void requireTable(Call call) {
    try {
      call.caller().require(DESCRIBE, call.table());
    } catch (AuthorizationException hidden) {
      throw new NoSuchTableException(hidden, "Table does not exist: %s", call.table());
    }
  }

  static void requireView(Call call) {
    try {
      call.caller().require(DESCRIBE, call.view());
    } catch (AuthorizationException hidden) {
      throw new NoSuchViewException(hidden, "View does not exist: %s", call.view());
    }
  }

  static void requireNamespace(Call call) {
    require(call, call.namespace());
  }

  static void requireParent(Call call) {
    if (!call.parent().isEmpty()) {
      require(call, call.parent());
    }
  }

  static RESTResponse namespaces(Call call) {
    List<Namespace> all = call.catalog().listNamespaces(call.parent());
    return ListNamespacesResponse.builder()
        .addAll(all.stream().filter(namespace -> isVisible(call, namespace)).toList())
        .build();
  }

  static RESTResponse tables(Call call) {
    return visibleOf(call, call.catalog().listTables(call.namespace()));
  }

  static RESTResponse views(Call call) {
    return visibleOf(call, call.catalog().listViews(call.namespace()));
  }

  private static RESTResponse visibleOf(Call call, List<TableIdentifier> all) {
    Predicate<TableIdentifier> visible = call.caller().mayDescribeIn(call.namespace());
    return ListTablesResponse.builder().addAll(all.stream().filter(visible).toList()).build();
  }

  private static void require(Call call, Namespace namespace) {
    try {
      if (!isVisible(call, namespace)) {
        call.caller().require(DESCRIBE, namespace);
      }
    } catch (AuthorizationException | NoSuchNamespaceException hidden) {
      throw new NoSuchNamespaceException(hidden, "Namespace does not exist: %s", namespace);
    }
  }

  /** Whoever may describe a table sees the namespaces on the way to it. */
  private static boolean isVisible(Call call, Namespace namespace) {
    if (call.caller().mayDescribe(namespace)) {
      return true;
    }
    Predicate<TableIdentifier> visible = call.caller().mayDescribeIn(namespace);
    return call.catalog().listTables(namespace).stream().anyMatch(visible)
        || call.catalog().listViews(namespace).stream().anyMatch(visible)
        || call.catalog().listNamespaces(namespace).stream()
            .anyMatch(child -> child.length() > namespace.length() && isVisible(call, child));
  }
}
