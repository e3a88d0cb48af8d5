package io.frazil.catalog.endpoint;

import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.common.acl.AclOperation;

/**
 * What the sender of a request may do, in the operations of Kafka's ACLs. A view counts as a table.
 * Refusals are Kafka's {@code AuthorizationException}.
 */
public interface CatalogCaller {
  void require(AclOperation operation, Namespace namespace);

  void require(AclOperation operation, TableIdentifier table);

  boolean isAdministrator();

  void requireAdministrator();

  boolean mayDescribe(Namespace namespace);

  /** Tells of each table in the namespace whether the caller may describe it. */
  Predicate<TableIdentifier> mayDescribeIn(Namespace namespace);
}
