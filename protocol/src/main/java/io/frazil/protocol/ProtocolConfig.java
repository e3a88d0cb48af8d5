package io.frazil.protocol;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;

/**
 * The settings of the Kafka listener.
 *
 * @param advertised port 0 stands for the port that the listener is bound to
 */
public record ProtocolConfig(
    Listener listener,
    Listener advertised,
    int networkThreads,
    int maxRequestBytes,
    long maxQueuedBytes,
    Duration maxIdle) {
  public static final String LISTENERS = "listeners";
  public static final String ADVERTISED_LISTENERS = "advertised.listeners";
  public static final String NETWORK_THREADS = "num.network.threads";
  public static final String MAX_REQUEST_BYTES = "socket.request.max.bytes";
  public static final String MAX_QUEUED_BYTES = "queued.max.request.bytes";
  public static final String MAX_IDLE = "connections.max.idle.ms";

  public ProtocolConfig {
    if (advertised.isEveryInterface()) {
      throw new ConfigException(
          "Clients cannot connect to %s. Set %s to the address at which they reach this broker."
              .formatted(advertised, ADVERTISED_LISTENERS));
    }
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            LISTENERS,
            ConfigDef.Type.STRING,
            "PLAINTEXT://127.0.0.1:9092",
            HIGH,
            "The one address on which Kafka clients are served. Port 0 takes a free port.")
        .define(
            ADVERTISED_LISTENERS,
            ConfigDef.Type.STRING,
            null,
            HIGH,
            "The address that clients are told to connect to, if not that of `listeners`.")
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
    Listener listener = Listener.parse(LISTENERS, config.getString(LISTENERS));
    String advertised = config.getString(ADVERTISED_LISTENERS);
    return new ProtocolConfig(
        listener,
        advertised == null ? listener : Listener.parse(ADVERTISED_LISTENERS, advertised),
        config.getInt(NETWORK_THREADS),
        config.getInt(MAX_REQUEST_BYTES),
        config.getLong(MAX_QUEUED_BYTES),
        Duration.ofMillis(config.getLong(MAX_IDLE)));
  }
}
