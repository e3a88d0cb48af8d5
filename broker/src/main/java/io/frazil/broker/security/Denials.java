package io.frazil.broker.security;

import io.frazil.broker.security.acl.Client;
import io.frazil.protocol.log.ThrottledLog;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.Locale;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Counts every denial, and logs some. */
final class Denials {
  private final MeterRegistry meters;
  private final ThrottledLog log;

  Denials(Clock clock, MeterRegistry meters) {
    this(clock, meters, LoggerFactory.getLogger(Denials.class)::warn);
  }

  Denials(Clock clock, MeterRegistry meters, Consumer<String> log) {
    this.meters = meters;
    this.log = new ThrottledLog(clock, log);
  }

  void record(Client client, Right right) {
    meters
        .counter(
            "frazil.access.denials",
            "resource",
            right.type().name().toLowerCase(Locale.ROOT),
            "operation",
            right.operation().name().toLowerCase(Locale.ROOT))
        .increment();
    log.write(
        "Denied {} '{}' to {} at {}",
        right.withoutName(),
        right.name(),
        client.principal(),
        client.clientAddress().getHostAddress());
  }
}
