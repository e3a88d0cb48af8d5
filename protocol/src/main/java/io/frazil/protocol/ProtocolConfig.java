package io.frazil.protocol;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.SecurityProtocol;

/**
 * The settings of the Kafka listeners.
 *
 * @param advertised one for each listener, in the same order; port 0 stands for the bound port
 * @param maxSession zero for no limit
 */
public record ProtocolConfig(
    List<Listener> listeners,
    List<Listener> advertised,
    int networkThreads,
    int maxRequestBytes,
    long maxQueuedBytes,
    Duration maxIdle,
    Duration maxSession,
    Duration failureDelay) {
  public static final String LISTENERS = "listeners";
  public static final String ADVERTISED_LISTENERS = "advertised.listeners";
  public static final String NETWORK_THREADS = "num.network.threads";
  public static final String MAX_REQUEST_BYTES = "socket.request.max.bytes";
  public static final String MAX_QUEUED_BYTES = "queued.max.request.bytes";
  public static final String MAX_IDLE = "connections.max.idle.ms";
  public static final String PROTOCOL_MAP = "listener.security.protocol.map";
  public static final String MAX_SESSION = "connections.max.reauth.ms";
  public static final String FAILURE_DELAY = "connection.failed.authentication.delay.ms";

  public ProtocolConfig {
    for (Listener address : advertised) {
      if (address.isEveryInterface()) {
        throw new ConfigException(
            "Clients cannot connect to %s. Set %s to the address at which they reach this broker."
                .formatted(address, ADVERTISED_LISTENERS));
      }
    }
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            LISTENERS,
            ConfigDef.Type.LIST,
            "PLAINTEXT://127.0.0.1:9092",
            HIGH,
            "The addresses on which Kafka clients are served. Each starts with `PLAINTEXT`, `SSL`, `SASL_PLAINTEXT`, `SASL_SSL` or a name of your own. Port 0 takes a free port.")
        .define(
            PROTOCOL_MAP,
            ConfigDef.Type.LIST,
            "",
            MEDIUM,
            "The protocols of listeners with names of your own, as in `INSIDE:SSL,OUTSIDE:SASL_SSL`.")
        .define(
            MAX_SESSION,
            ConfigDef.Type.LONG,
            0L,
            Range.atLeast(0),
            MEDIUM,
            "How long a SASL session lasts before its client must sign in again. With 0, only a token's expiry ends it.")
        .define(
            FAILURE_DELAY,
            ConfigDef.Type.INT,
            100,
            Range.between(0, 10_000),
            LOW,
            "How long a Kafka client waits to hear that its sign-in failed.")
        .define(
            ADVERTISED_LISTENERS,
            ConfigDef.Type.LIST,
            "",
            HIGH,
            "The addresses that clients are told to connect to, by listener name, where they are not those of `listeners`.")
        .define(
            NETWORK_THREADS,
            ConfigDef.Type.INT,
            3,
            Range.between(1, 256),
            LOW,
            "The threads that serve Kafka connections and check produced batches.")
        .define(
            MAX_REQUEST_BYTES,
            ConfigDef.Type.INT,
            32 << 20,
            Range.between(1024, 1 << 30),
            MEDIUM,
            "The largest request. A larger one closes its connection.")
        .define(
            MAX_QUEUED_BYTES,
            ConfigDef.Type.LONG,
            64L << 20,
            Range.atLeast(1024),
            MEDIUM,
            "The bytes of unanswered requests, over all connections, at which the broker pauses"
                + " reading from its sockets.")
        .define(
            MAX_IDLE,
            ConfigDef.Type.LONG,
            Duration.ofMinutes(10).toMillis(),
            Range.atLeast(1000),
            LOW,
            "How long a connection may go without a request before it is closed.");
  }

  /** Reads the keys of {@link #definition()} and ignores all others. */
  public static ProtocolConfig from(Map<String, String> settings) {
    var config = new AbstractConfig(definition(), settings, false);
    Map<String, SecurityProtocol> protocols = protocols(config.getList(PROTOCOL_MAP));
    Map<String, Listener> listeners = byName(config, LISTENERS, protocols);
    var advertised = new LinkedHashMap<>(listeners);
    advertised.putAll(byName(config, ADVERTISED_LISTENERS, protocols));
    if (listeners.isEmpty() || advertised.size() > listeners.size()) {
      throw new ConfigException(
          "%s names %s, but %s names %s. Advertise only the listeners that exist."
              .formatted(LISTENERS, listeners.keySet(), ADVERTISED_LISTENERS, advertised.keySet()));
    }
    return new ProtocolConfig(
        List.copyOf(listeners.values()),
        List.copyOf(advertised.values()),
        config.getInt(NETWORK_THREADS),
        config.getInt(MAX_REQUEST_BYTES),
        config.getLong(MAX_QUEUED_BYTES),
        Duration.ofMillis(config.getLong(MAX_IDLE)),
        Duration.ofMillis(config.getLong(MAX_SESSION)),
        Duration.ofMillis(config.getInt(FAILURE_DELAY)));
  }

  private static Map<String, SecurityProtocol> protocols(List<String> pairs) {
    var protocols = new TreeMap<String, SecurityProtocol>();
    for (SecurityProtocol protocol : SecurityProtocol.values()) {
      protocols.put(protocol.name, protocol);
    }
    for (String pair : pairs) {
      String[] parts = pair.toUpperCase(Locale.ROOT).split(":", -1);
      if (parts.length != 2 || !SecurityProtocol.names().contains(parts[1])) {
        throw new ConfigException(
            PROTOCOL_MAP,
            pair,
            "Give NAME:PROTOCOL, with one of " + SecurityProtocol.names() + ".");
      }
      protocols.put(parts[0], SecurityProtocol.forName(parts[1]));
    }
    return protocols;
  }

  private static Map<String, Listener> byName(
      AbstractConfig config, String key, Map<String, SecurityProtocol> protocols) {
    var listeners = new LinkedHashMap<String, Listener>();
    for (String text : config.getList(key)) {
      Listener listener = Listener.parse(key, text, protocols);
      if (listeners.put(listener.name(), listener) != null) {
        throw new ConfigException(
            key, text, "Each listener needs a name of its own. See " + PROTOCOL_MAP + ".");
      }
    }
    return listeners;
  }
}
