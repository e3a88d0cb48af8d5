package io.frazil.broker.security;

import io.frazil.broker.security.acl.Client;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Counts every denial, and logs a few different ones a minute, since clients retry for ever. */
final class Denials {
  static final int LINES_PER_MINUTE = 30;

  private static final long MINUTE_MILLIS = 60_000;
  private static final int MAX_NAME_CHARS = 300;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private record Denial(Client client, Right right) {}

  private final Clock clock;
  private final MeterRegistry meters;
  private final Consumer<String> log;
  private final Set<Denial> logged = new HashSet<>();
  private long minute;
  private long unlogged;

  Denials(Clock clock, MeterRegistry meters) {
    this(clock, meters, LoggerFactory.getLogger(Denials.class)::warn);
  }

  Denials(Clock clock, MeterRegistry meters, Consumer<String> log) {
    this.clock = clock;
    this.meters = meters;
    this.log = log;
  }

  synchronized void record(Client client, Right right) {
    meters
        .counter(
            "frazil.access.denials",
            "resource",
            right.type().name().toLowerCase(Locale.ROOT),
            "operation",
            right.operation().name().toLowerCase(Locale.ROOT))
        .increment();
    long now = clock.millis() / MINUTE_MILLIS;
    if (now != minute) {
      minute = now;
      logged.clear();
    }
    if (logged.size() == LINES_PER_MINUTE || !logged.add(new Denial(client, right))) {
      unlogged++;
      return;
    }
    log.accept(
        "Denied %s '%s' to %s at %s%s"
            .formatted(
                right.withoutName(),
                printable(right.name()),
                printable(client.principal().toString()),
                client.clientAddress().getHostAddress(),
                unlogged == 0 ? "" : ", after %d denials not logged".formatted(unlogged)));
    unlogged = 0;
  }

  private static String printable(String text) {
    String start = text.substring(0, Math.min(text.length(), MAX_NAME_CHARS));
    return UNPRINTABLE.matcher(start).replaceAll("?");
  }
}
