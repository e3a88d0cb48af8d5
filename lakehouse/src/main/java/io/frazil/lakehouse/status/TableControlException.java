package io.frazil.lakehouse.status;

/** A command about a table was refused. The message says why. */
public final class TableControlException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean unknownTable;

  private TableControlException(String message, boolean unknownTable) {
    super(message);
    this.unknownTable = unknownTable;
  }

  static TableControlException refused(String reason) {
    return new TableControlException(reason, false);
  }

  static TableControlException unknown(String name) {
    return new TableControlException("There is no topic or table named " + name + ".", true);
  }

  public boolean isUnknownTable() {
    return unknownTable;
  }
}
