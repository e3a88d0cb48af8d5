package io.frazil.wal.store;

import static io.frazil.wal.store.ObjectStoreException.cannot;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Writes and syncs a temporary file, then has it published. */
final class FileUpload implements ObjectUpload {
  /** Moves the synced file to its place. */
  interface Publisher {
    void publish() throws IOException;
  }

  private static final int STAGING_BYTES = 256 * 1024;

  /**
   * Staging turns thousands of small batches into a few system calls. Direct memory is freed only
   * by a collection, so the buffers are reused: there are as many as uploads ever ran at once.
   */
  private static final Queue<ByteBuffer> SPARE_BUFFERS = new ConcurrentLinkedQueue<>();

  private final Path temporary;
  private final Path target;
  private final Publisher publisher;
  private final FileChannel channel;
  private final ByteBuffer staging;
  private boolean published;
  private boolean closed;

  FileUpload(Path temporary, Path target, Publisher publisher) {
    this.temporary = temporary;
    this.target = target;
    this.publisher = publisher;
    try {
      channel = FileChannel.open(temporary, CREATE_NEW, WRITE);
    } catch (IOException e) {
      throw cannot("write", target, e);
    }
    staging =
        Objects.requireNonNullElseGet(
            SPARE_BUFFERS.poll(), () -> ByteBuffer.allocateDirect(STAGING_BYTES));
  }

  @Override
  public void write(ByteBuffer bytes) {
    try {
      for (int from = bytes.position(); from < bytes.limit(); ) {
        int count = Math.min(staging.remaining(), bytes.limit() - from);
        staging.put(staging.position(), bytes, from, count).position(staging.position() + count);
        from += count;
        if (!staging.hasRemaining()) {
          drain();
        }
      }
    } catch (IOException e) {
      throw cannot("write", target, e);
    }
  }

  private void drain() throws IOException {
    staging.flip();
    while (staging.hasRemaining()) {
      channel.write(staging);
    }
    staging.clear();
  }

  @Override
  public void complete() {
    try {
      drain();
      channel.force(true);
      channel.close();
      publisher.publish();
      published = true;
    } catch (IOException e) {
      throw cannot("write", target, e);
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    SPARE_BUFFERS.add(staging.clear());
    if (!published) {
      try {
        channel.close();
        Files.deleteIfExists(temporary);
      } catch (IOException e) {
        throw cannot("discard", temporary, e);
      }
    }
  }
}
