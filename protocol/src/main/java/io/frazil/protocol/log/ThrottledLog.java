package io.frazil.protocol.log;

import java.time.Clock;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.helpers.MessageFormatter;

/**
 * For lines that clients cause and may be quoted in. It passes on a few different ones a minute,
 * since clients retry for ever, and lets none of them write lines or escapes of its own.
 */
public final class ThrottledLog {
  public static final int LINES_PER_MINUTE = 30;

  private static final long MINUTE_MILLIS = 60_000;
  private static final int MAX_VALUE_CHARS = 500;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private final Clock clock;
  private final Consumer<String> log;
  private final Set<String> logged = new HashSet<>();
  private long minute;
  private long unlogged;

  public ThrottledLog(Clock clock, Consumer<String> log) {
    this.clock = clock;
    this.log = log;
  }

  /** {@code template} has a <code>{}</code> for each value. */
  public synchronized void write(String template, Object... values) {
    long now = clock.millis() / MINUTE_MILLIS;
    if (now != minute) {
      minute = now;
      logged.clear();
    }
    if (logged.size() < LINES_PER_MINUTE) {
      Object[] shown = Arrays.stream(values).map(ThrottledLog::printable).toArray();
      String line = MessageFormatter.basicArrayFormat(template, shown);
      if (logged.add(line)) {
        log.accept(unlogged == 0 ? line : line + " (after " + unlogged + " not logged)");
        unlogged = 0;
        return;
      }
    }
    unlogged++;
  }

  private static String printable(Object value) {
    String text = value.toString();
    String start = text.substring(0, Math.min(text.length(), MAX_VALUE_CHARS));
    return UNPRINTABLE.matcher(start).replaceAll("?");
  }
}
