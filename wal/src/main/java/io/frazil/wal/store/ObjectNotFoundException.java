package io.frazil.wal.store;

/** The store answered, and has no object with the key. */
public final class ObjectNotFoundException extends ObjectStoreException {
  private static final long serialVersionUID = 1L;

  public ObjectNotFoundException(String location, Throwable cause) {
    super("The object %s does not exist.".formatted(location), cause);
  }
}
