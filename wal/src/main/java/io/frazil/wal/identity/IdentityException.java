package io.frazil.wal.identity;

/** A write was refused because the database is not known to match the object store. */
public final class IdentityException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  IdentityException(String problem) {
    super(problem);
  }
}
