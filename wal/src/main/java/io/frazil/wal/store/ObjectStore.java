package io.frazil.wal.store;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The log's objects, by keys such as {@code a/b}. Blocking and thread-safe.
 *
 * <p>Failures are {@link ObjectStoreException}s. A write that failed may still have happened.
 */
public interface ObjectStore extends AutoCloseable {
  /**
   * Stores the parts as one object, replacing any other, and returns once it is durable. Borrows
   * the buffers and leaves their positions alone.
   */
  void put(String key, ByteBuffer... parts);

  /** Begins an object too large to hold in memory. */
  ObjectUpload upload(String key);

  /**
   * Reads exactly {@code length} bytes into a new heap buffer.
   *
   * @throws ObjectNotFoundException if there is no such object
   */
  ByteBuffer get(String key, long position, int length);

  /** Reads a small object. Empty only if the store answered that there is none. */
  Optional<ByteBuffer> getAll(String key);

  /** Deletes objects and returns the keys that failed. A missing object counts as deleted. */
  Set<String> delete(Collection<String> keys);

  /**
   * Lists lazily and in no order. Close the stream.
   *
   * @param prefix empty, or ending in a slash
   */
  Stream<StoredObject> list(String prefix);

  /** Frees what writers left behind if they began before {@code cutoff} and never finished. */
  void discardUnfinishedUploads(Instant cutoff);

  @Override
  void close();
}
