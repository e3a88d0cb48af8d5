package io.frazil.broker.check;

/** A check's own complaint, which names the remedy and is shown as it is. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  Problem(String message) {
    super(message);
  }
}
