package io.frazil.broker.http.iceberg;

import org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests;
import org.junit.jupiter.api.extension.RegisterExtension;

class ViewCompatibilityKitTest extends RESTCompatibilityKitViewCatalogTests {
  @RegisterExtension static final KitBroker BROKER = new KitBroker();

  @Override
  protected String viewLocation(String... folders) {
    return BROKER.location("views", String.join("/", folders)).replaceFirst("/$", "");
  }
}
