package io.frazil.lakehouse.decode;

import java.time.Instant;

/** The times that every engine and every partition transform can hold: the years 1 to 9999. */
public final class Timestamps {
  private static final long FIRST_SECOND = Instant.parse("0001-01-01T00:00:00Z").getEpochSecond();
  private static final long LAST_SECOND = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

  private Timestamps() {}

  public static boolean isPortable(long epochSecond) {
    return epochSecond >= FIRST_SECOND && epochSecond <= LAST_SECOND;
  }
}
