package io.frazil.testkit.aws;

import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;

/** How one service's Iceberg endpoint differs from another's. Each check throws a refusal. */
interface Dialect {
  /** An operation of Iceberg's REST protocol that AWS serves. */
  enum Operation {
    CONFIG,
    LIST_NAMESPACES,
    CREATE_NAMESPACE,
    LOAD_NAMESPACE,
    LIST_TABLES,
    CREATE_TABLE,
    TABLE_EXISTS,
    LOAD_TABLE,
    UPDATE_TABLE,
    DROP_TABLE
  }

  String signingName();

  String warehouse();

  /** As it stands in paths. */
  String prefix();

  /** Operations on a namespace have an empty {@code table}. */
  void authorize(Iam.Caller caller, Operation operation, String namespace, String table);

  void checkNamespace(String namespace);

  /** Checks a new table's name, and returns its location. */
  String locate(TableIdentifier name, Optional<String> requested);

  /** {@code before} is empty for a new table. */
  void checkSchema(Optional<Schema> before, Schema after);

  boolean purgesOnDrop();

  Refusal throttling();
}
