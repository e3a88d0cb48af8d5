package io.frazil.wal.format;

import java.time.Clock;
import java.time.Instant;
import java.util.HexFormat;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What wrote an object, which decides whether it knows its offsets. */
public enum ObjectKind {
  /** Written before offsets were assigned. Has one block for each partition. */
  WAL(0, "fresh/"),

  /** Merged from other objects. Its batches and blocks carry their offsets. */
  SEGMENT(1, "segments/");

  private static final Pattern KEY = Pattern.compile("(\\w+/)([0-9a-f]{12})-[0-9a-f]{16}");

  final byte code;
  private final String folder;

  ObjectKind(int code, String folder) {
    this.code = (byte) code;
    this.folder = folder;
  }

  /** The prefix of the keys of such objects. */
  public String folder() {
    return folder;
  }

  /** A key that no other object has. Keys sort by time, which keeps the database's indexes tidy. */
  public String newKey(Clock clock, RandomGenerator random) {
    HexFormat hex = HexFormat.of();
    return folder + hex.toHexDigits(clock.millis(), 12) + "-" + hex.toHexDigits(random.nextLong());
  }

  /** Whether {@link #newKey} made the key, and did so before {@code time} by its own clock. */
  public boolean isKeyFromBefore(String key, Instant time) {
    Matcher parts = KEY.matcher(key);
    return parts.matches()
        && parts.group(1).equals(folder)
        && HexFormat.fromHexDigitsToLong(parts.group(2)) < time.toEpochMilli();
  }
}
