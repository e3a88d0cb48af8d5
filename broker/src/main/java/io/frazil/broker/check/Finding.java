package io.frazil.broker.check;

/**
 * The outcome of one check.
 *
 * @param subject what was tried, such as "storage put"
 * @param message on one line, with the remedy if something is wrong
 */
public record Finding(Verdict verdict, String subject, String message) {
  /** Only {@link #FAIL} keeps a broker from working. */
  public enum Verdict {
    OK,
    /** Something was left behind. */
    NOTE,
    /** It could not be tried, because of a failure before it. */
    SKIP,
    WARN,
    FAIL
  }
}
