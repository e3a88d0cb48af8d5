package io.frazil.protocol.signin;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The mechanisms that SASL listeners offer. */
public record SaslMechanisms(Map<String, Function<InetAddress, SaslExchange>> byName) {
  public static final SaslMechanisms NONE = new SaslMechanisms(Map.of());

  List<String> names() {
    return byName.keySet().stream().sorted().toList();
  }

  /** Begins a run of one of the {@link #names()} with the client at this address. */
  SaslExchange begin(String mechanism, InetAddress client) {
    return requireNonNull(byName.get(mechanism)).apply(client);
  }
}
