package io.frazil.wal.membership;

/** A write was refused because its membership or lease has ended. Its transaction rolls back. */
public final class FencedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FencedException(String message) {
    super(message);
  }
}
