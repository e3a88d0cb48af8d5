package io.frazil.wal.store;

/** The store answered, and the object ends before the range that was asked for. */
public final class ObjectTruncatedException extends ObjectStoreException {
  private static final long serialVersionUID = 1L;

  ObjectTruncatedException(String location, long position, int length) {
    super(
        "Cannot read %d bytes at position %d of %s: the object ends before that."
            .formatted(length, position, location));
  }
}
