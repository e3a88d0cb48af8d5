package io.frazil.broker.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;

/** Refuses a setting that does not exist, naming the nearest one that does. */
public final class UnknownKeys {
  /** Longer than any known key. Bounds the work and the message that a hostile key causes. */
  private static final int MAX_KEY_LENGTH = 100;

  private UnknownKeys() {}

  /** Throws {@link ConfigException} for the first of {@code keys} that is not {@code known}. */
  public static void refuse(Collection<String> keys, Collection<String> known) {
    for (String key : keys) {
      if (!known.contains(key)) {
        throw new ConfigException(message(key, known));
      }
    }
  }

  /** Says that {@code key} is unknown, and what may have been meant. */
  public static String message(String key, Collection<String> known) {
    String shown = key.substring(0, Math.min(key.length(), MAX_KEY_LENGTH));
    return "Unknown setting '%s'.".formatted(shown)
        + nearest(shown, known).map(" Did you mean '%s'?"::formatted).orElse("");
  }

  private static Optional<String> nearest(String key, Collection<String> known) {
    String typed = key.toLowerCase(Locale.ROOT);
    return known.stream()
        .min(
            Comparator.<String>comparingInt(
                    candidate -> editDistance(typed, candidate.toLowerCase(Locale.ROOT)))
                .thenComparing(Comparator.naturalOrder()));
  }

  private static int editDistance(String from, String to) {
    int[] previous = new int[to.length() + 1];
    for (int j = 0; j <= to.length(); j++) {
      previous[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int[] current = new int[to.length() + 1];
      current[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = previous[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        current[j] = Math.min(replace, Math.min(previous[j], current[j - 1]) + 1);
      }
      previous = current;
    }
    return previous[to.length()];
  }
}
