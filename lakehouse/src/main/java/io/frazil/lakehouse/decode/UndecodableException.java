package io.frazil.lakehouse.decode;

/** The record is a dead letter, and the message is its {@code error}. */
public final class UndecodableException extends Exception {
  private static final long serialVersionUID = 1;

  public UndecodableException(String error) {
    // A whole topic may consist of dead letters, and a stack trace would tell nothing.
    super(error, null, false, false);
  }
}
