package io.frazil.wal.store;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import software.amazon.awssdk.core.sync.RequestBody;

/** Reads buffers one after another, so that an upload needs no copy of them. */
final class BufferStream extends InputStream {
  private final ByteBuffer[] parts;
  private int current;

  private BufferStream(ByteBuffer[] parts) {
    this.parts = Arrays.stream(parts).map(ByteBuffer::duplicate).toArray(ByteBuffer[]::new);
  }

  /** A request body that each retry reads from its start. */
  static RequestBody body(ByteBuffer... parts) {
    long length = Arrays.stream(parts).mapToLong(ByteBuffer::remaining).sum();
    return RequestBody.fromContentProvider(
        () -> new BufferStream(parts), length, "application/octet-stream");
  }

  @Override
  public int read() {
    return hasMore() ? parts[current].get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    int done = 0;
    while (done < length && hasMore()) {
      int count = Math.min(length - done, parts[current].remaining());
      parts[current].get(into, offset + done, count);
      done += count;
    }
    return done == 0 && length > 0 ? -1 : done;
  }

  private boolean hasMore() {
    while (current < parts.length && !parts[current].hasRemaining()) {
      current++;
    }
    return current < parts.length;
  }
}
