package io.frazil.broker.http.iceberg;

import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

class TableCompatibilityKitTest extends RESTCompatibilityKitCatalogTests {
  @RegisterExtension static final KitBroker BROKER = new KitBroker();

  @Override
  protected String baseTableLocation(TableIdentifier table) {
    return BROKER.location(table.namespace().toString(), table.name());
  }

  @Override
  protected boolean supportsNestedNamespaces() {
    return true;
  }

  /** The kit cleans up only the namespaces of the tests that it runs by default. */
  @AfterEach
  void dropNestedNamespaces() {
    dropWithChildren(Namespace.of("parent"));
  }

  private void dropWithChildren(Namespace namespace) {
    if (catalog().namespaceExists(namespace)) {
      catalog().listNamespaces(namespace).forEach(this::dropWithChildren);
      catalog().dropNamespace(namespace);
    }
  }
}
