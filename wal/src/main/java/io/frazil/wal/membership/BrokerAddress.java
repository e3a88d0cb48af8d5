package io.frazil.wal.membership;

import java.util.Map;
import java.util.Optional;

/**
 * Where clients reach a broker, and its zone.
 *
 * @param host with the port, tells this broker from the others across restarts
 * @param listeners by name
 */
public record BrokerAddress(
    String host, int port, Optional<String> rack, Map<String, Endpoint> listeners) {
  public BrokerAddress(String host, int port, Optional<String> rack) {
    this(host, port, rack, Map.of());
  }
}
