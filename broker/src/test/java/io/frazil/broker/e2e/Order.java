package io.frazil.broker.e2e;

import java.util.random.RandomGenerator;

/**
 * A record of the fault tests. Its fields evolve as a producer's numbers rise, so that faults also
 * meet schema changes and the rewrite of a widened column.
 *
 * @param producer which of the producers sent it
 * @param number rises by one within a producer
 */
record Order(int producer, int number, Kind kind) {
  enum Kind {
    PLAIN,
    /** Its quantity is text, and must be rescued. */
    MISFIT,
    /** Its JSON is cut short, and it must become a dead letter. */
    BROKEN
  }

  private static final int FIRST_WITH_CENTS = 500;
  private static final int ORDERS_PER_NEW_FIELD = 400;

  static Order random(int producer, int number, RandomGenerator random) {
    int draw = random.nextInt(50);
    // The first records decide the type of the column.
    Kind kind =
        draw == 0
            ? Kind.BROKEN
            : draw == 1 && number >= FIRST_WITH_CENTS ? Kind.MISFIT : Kind.PLAIN;
    return new Order(producer, number, kind);
  }

  String key() {
    return producer + "-" + number;
  }

  double price() {
    return number < FIRST_WITH_CENTS ? number : number + 0.25;
  }

  /** The name of the field that holds the key again. */
  String newestField() {
    return "field_" + number / ORDERS_PER_NEW_FIELD;
  }

  String json() {
    String whole =
        "{\"price\":%d%s,\"quantity\":%s,\"%s\":\"%s\"}"
            .formatted(
                number,
                number < FIRST_WITH_CENTS ? "" : ".25",
                kind == Kind.MISFIT ? "\"lots\"" : number,
                newestField(),
                key());
    return kind == Kind.BROKEN ? whole.substring(0, whole.length() - 1) : whole;
  }
}
