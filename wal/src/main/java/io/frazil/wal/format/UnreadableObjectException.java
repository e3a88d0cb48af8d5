package io.frazil.wal.format;

/** An object is damaged, belongs to another cluster, or has a format that is too new. */
public final class UnreadableObjectException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnreadableObjectException(String key, String problem) {
    super("The object wal/%s is unreadable: %s.".formatted(key, problem));
  }
}
