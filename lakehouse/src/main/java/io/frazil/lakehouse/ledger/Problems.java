package io.frazil.lakehouse.ledger;

import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Words a failure for a table's status. */
public final class Problems {
  private static final int MAX_CHARS = 1000;
  private static final int MAX_CAUSES = 8;

  private Problems() {}

  /** One line with what each cause adds to the one before. */
  public static String describe(Throwable failure) {
    var text = new StringBuilder();
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      String message = cause.getMessage() == null ? cause.toString() : cause.getMessage();
      // Iceberg's text for an unknown outcome asks for a repair by hand, which none needs here.
      if (!(cause instanceof CommitStateUnknownException) && text.indexOf(message) < 0) {
        text.append(text.isEmpty() ? "" : ": ").append(message);
      }
    }
    return text.substring(0, Math.min(text.length(), MAX_CHARS)).replaceAll("\\p{Cntrl}+", " ");
  }
}
