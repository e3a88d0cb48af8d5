package io.frazil.broker.security;

import java.util.regex.Pattern;
import org.apache.kafka.common.errors.InvalidRegularExpression;

/** Bounds what compiling a client's regular expression can cost. */
public final class PatternLimit {
  private static final int MAX_PATTERN_CHARS = 1000;

  /** Compiling a pattern writes its counted repeats out, and nested ones multiply. */
  private static final double MAX_EXPANDED_CHARS = 1_000_000;

  private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d+,)?(\\d+),?}");

  private PatternLimit() {}

  /** Throws {@link InvalidRegularExpression} for a pattern past the limit. */
  public static void check(String pattern) {
    if (pattern.length() > MAX_PATTERN_CHARS || expandedChars(pattern) > MAX_EXPANDED_CHARS) {
      throw new InvalidRegularExpression(
          "The pattern is too long, or has too many counted repeats.");
    }
  }

  /** At most: it takes every repeat to enclose all else. */
  private static double expandedChars(String pattern) {
    return REPEAT
        .matcher(pattern)
        .results()
        .mapToDouble(count -> Math.max(1, Double.parseDouble(count.group(1))))
        .reduce(pattern.length(), (product, count) -> product * count);
  }
}
