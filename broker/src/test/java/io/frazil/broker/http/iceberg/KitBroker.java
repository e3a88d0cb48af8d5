package io.frazil.broker.http.iceberg;

import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.catalog.localio.LocalFileIO;
import io.frazil.testkit.Checkout;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs a broker and points Iceberg's compatibility kit at it, through system properties. */
final class KitBroker implements BeforeAllCallback, AfterAllCallback {
  private Broker broker;
  private Map<String, String> client;

  @Override
  public void beforeAll(ExtensionContext context) {
    broker = LocalBrokers.start(Checkout.newWorkDirectory("catalog-kit"), Map.of());
    client =
        Map.of(
            "uri",
            broker.httpUrl() + "/iceberg",
            "io-impl",
            LocalFileIO.class.getName(),
            "rck.requires-namespace-create",
            "true");
    client.forEach(System::setProperty);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    client.keySet().forEach(System::clearProperty);
    broker.close();
  }

  /** The kit asks for locations of its choice, and ours must be in the warehouse. */
  String location(String... folders) {
    return broker.config().storageLocation() + "/tables/" + String.join("/", folders);
  }
}
