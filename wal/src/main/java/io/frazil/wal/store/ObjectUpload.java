package io.frazil.wal.store;

import java.nio.ByteBuffer;

/** An object being written by one thread, in bounded memory. Invisible until completed. */
public interface ObjectUpload extends AutoCloseable {
  /** Appends the bytes. Borrows the buffer for the call and leaves its position alone. */
  void write(ByteBuffer bytes);

  /** Makes the object visible and durable. */
  void complete();

  /** Discards the upload unless it was completed. */
  @Override
  void close();
}
