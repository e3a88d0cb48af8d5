package io.frazil.protocol.server;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiKeys;

/** The meters under {@code frazil.kafka}. */
final class ServerMetrics {
  /** Why the broker ended a connection. */
  enum Fault {
    BAD_FRAME,
    UNACKNOWLEDGED_ERROR,
    STALLED,
    SIGN_IN,
    OUT_OF_MEMORY,
    INTERNAL_ERROR
  }

  private final MeterRegistry registry;
  private final Map<ApiKeys, Timer> requests = new ConcurrentHashMap<>();

  ServerMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder("frazil.kafka." + name, value).description(description).register(registry);
  }

  void answered(ApiKeys api, long nanos) {
    requests
        .computeIfAbsent(api, key -> registry.timer("frazil.kafka.requests", "api", key.name))
        .record(nanos, TimeUnit.NANOSECONDS);
  }

  void dropped(Fault fault) {
    String reason = fault.name().toLowerCase(Locale.ROOT);
    registry.counter("frazil.kafka.connections.dropped", "reason", reason).increment();
  }
}
