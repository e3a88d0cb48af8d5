package io.frazil.protocol.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Feeds replies to a socket as fast as it takes them. Small replies share one write, and a large
 * one passes through direct memory a chunk at a time, however slowly the client reads.
 */
final class ReplyWriter {
  private static final int CHUNK_BYTES = 128 * 1024;

  private record End(long position, CompletableFuture<Void> finished) {}

  private final Channel channel;
  private final Runnable onProgress;
  private final Deque<ByteBuffer> parts = new ArrayDeque<>();
  private final Deque<End> ends = new ArrayDeque<>();
  private long addedBytes;
  private long sentBytes;
  private boolean chunkInFlight;
  private boolean flushing;

  /** {@code onProgress} runs when a socket that was full has taken more. */
  ReplyWriter(Channel channel, Runnable onProgress) {
    this.channel = channel;
    this.onProgress = onProgress;
  }

  /** Takes {@code reply}, and completes {@code finished} when it is sent or dropped. */
  void add(List<ByteBuffer> reply, CompletableFuture<Void> finished) {
    for (ByteBuffer part : reply) {
      parts.add(part);
      addedBytes += part.remaining();
    }
    ends.add(new End(addedBytes, finished));
  }

  void flush() {
    flushing = true;
    while (!chunkInFlight && !isEmpty() && channel.isActive()) {
      writeChunk();
    }
    flushing = false;
    if (!channel.isActive()) {
      parts.clear();
      sentBytes = addedBytes;
    }
    while (!ends.isEmpty() && ends.element().position() <= sentBytes) {
      ends.remove().finished().complete(null);
    }
  }

  boolean isEmpty() {
    return sentBytes >= addedBytes;
  }

  long sentBytes() {
    return sentBytes;
  }

  private void writeChunk() {
    int size = (int) Math.min(CHUNK_BYTES, addedBytes - sentBytes);
    long end = sentBytes + size;
    ByteBuf chunk = channel.alloc().directBuffer(size, size);
    while (chunk.isWritable()) {
      ByteBuffer part = parts.element();
      int length = Math.min(part.remaining(), chunk.writableBytes());
      chunk.writeBytes(part.slice(part.position(), length));
      if (!part.position(part.position() + length).hasRemaining()) {
        parts.remove();
      }
    }
    chunkInFlight = true;
    channel
        .writeAndFlush(chunk)
        .addListener(
            written -> {
              chunkInFlight = false;
              sentBytes = Math.max(sentBytes, end);
              if (!written.isSuccess()) {
                var unused = channel.close();
              }
              if (!flushing) {
                onProgress.run();
              }
            });
  }
}
