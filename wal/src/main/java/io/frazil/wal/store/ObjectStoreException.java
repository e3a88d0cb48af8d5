package io.frazil.wal.store;

/** The object store failed or refused a request. */
public class ObjectStoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ObjectStoreException(String message) {
    super(message);
  }

  public ObjectStoreException(String message, Throwable cause) {
    super(message, cause);
  }

  static ObjectStoreException cannot(String action, Object location, Exception cause) {
    return new ObjectStoreException("Cannot %s %s: %s".formatted(action, location, cause), cause);
  }
}
