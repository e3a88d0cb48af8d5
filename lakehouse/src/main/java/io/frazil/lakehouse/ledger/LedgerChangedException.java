package io.frazil.lakehouse.ledger;

/** Someone else changed a topic's ledger after it was read. Read it again and decide anew. */
public final class LedgerChangedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  LedgerChangedException() {
    super("The table's state changed meanwhile");
  }
}
