package io.frazil.catalog.localio;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import org.apache.iceberg.io.PositionOutputStream;

/** Syncs its file, and the directory that names it, on close. */
final class SyncingOutputStream extends PositionOutputStream {
  private static final int BUFFER_BYTES = 32 * 1024;

  /** A channel copies each write to a direct buffer of its size, which the thread then keeps. */
  private static final int MAX_WRITE_BYTES = 256 * 1024;

  private final Path directory;
  private final FileChannel channel;
  private final OutputStream out;
  private long position;
  private boolean closed;

  private SyncingOutputStream(Path directory, FileChannel channel) {
    this.directory = directory;
    this.channel = channel;
    this.out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
  }

  static SyncingOutputStream open(Path file, OpenOption... options) throws IOException {
    Path directory = requireNonNull(file.getParent());
    createDurably(directory);
    return new SyncingOutputStream(directory, FileChannel.open(file, options));
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    out.write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int written = 0; written < length; written += MAX_WRITE_BYTES) {
      out.write(bytes, offset + written, Math.min(MAX_WRITE_BYTES, length - written));
    }
    position += length;
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (channel) {
      out.flush();
      channel.force(true);
    }
    sync(directory);
  }

  /** Synchronized, so that no thread relies on a directory that another has yet to sync. */
  private static synchronized void createDurably(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      Path parent = requireNonNull(directory.getParent());
      createDurably(parent);
      Files.createDirectories(directory);
      sync(parent);
    }
  }

  private static void sync(Path directory) throws IOException {
    try (FileChannel entries = FileChannel.open(directory)) {
      entries.force(true);
    }
  }
}
