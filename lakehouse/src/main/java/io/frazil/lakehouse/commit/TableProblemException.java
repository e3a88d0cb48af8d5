package io.frazil.lakehouse.commit;

/** A table cannot go on for now, for a reason that is fit to show as its status. */
public final class TableProblemException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TableProblemException(String reason) {
    super(reason);
  }
}
