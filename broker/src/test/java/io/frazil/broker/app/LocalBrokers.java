package io.frazil.broker.app;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Brokers for tests, in this process and on free loopback ports. */
public final class LocalBrokers {
  private LocalBrokers() {}

  public static Broker start(Path dataDir, Map<String, String> overrides) {
    return Broker.start(settings(dataDir, overrides));
  }

  public static Map<String, String> settings(Path dataDir, Map<String, String> overrides) {
    var settings = new HashMap<>(overrides);
    settings.putIfAbsent("data.dir", dataDir.toString());
    settings.putIfAbsent("listeners", "PLAINTEXT://127.0.0.1:0");
    settings.putIfAbsent("http.listener", "http://127.0.0.1:0");
    return settings;
  }
}
