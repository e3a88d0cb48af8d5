package io.frazil.protocol.frame;

import io.frazil.protocol.ProtocolConfig;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one connection's bytes into size-prefixed frames. A frame's buffer grows with the bytes that
 * arrive, so announcing a large frame costs nothing.
 */
public final class FrameReader {
  /** Several times the largest tokens in use. */
  private static final int MAX_SIGN_IN_BYTES = 64 * 1024;

  private static final int GROWTH = 4;
  private static final int TLS_HANDSHAKE = 0x1603;
  private static final Set<String> HTTP_STARTS =
      Set.of("GET ", "POST", "PUT ", "HEAD", "DELE", "OPTI", "PATC", "CONN", "PRI ");

  private final ByteBufAllocator allocator;
  private final int maxFrameBytes;
  private boolean signingIn;
  private int size;
  private int sizeBytesRead;
  private @Nullable ByteBuf frame;

  public FrameReader(ByteBufAllocator allocator, int maxFrameBytes) {
    this.allocator = allocator;
    this.maxFrameBytes = maxFrameBytes;
  }

  /**
   * Consumes {@code input}, which it borrows, up to the end of a frame.
   *
   * @param growAhead whether there is memory to spare for bytes yet to come, which saves copies
   * @return a whole frame without its size, which the caller owns, or null if more must arrive
   */
  public @Nullable ByteBuf read(ByteBuf input, boolean growAhead) {
    while (sizeBytesRead < Integer.BYTES && input.isReadable()) {
      size = size << Byte.SIZE | input.readUnsignedByte();
      if (++sizeBytesRead == Integer.BYTES) {
        checkSize();
      }
    }
    if (!input.isReadable()) {
      return null;
    }
    int filled = frame == null ? 0 : frame.writerIndex();
    int arriving = Math.min(input.readableBytes(), size - filled);
    int capacity = (int) Math.min(size, (long) (filled + arriving) * (growAhead ? GROWTH : 1));
    // On the heap, where the codecs read fastest and the JVM's one limit covers it.
    ByteBuf buffer = frame == null ? allocator.heapBuffer(capacity, size) : frame;
    frame = buffer;
    if (buffer.writableBytes() < arriving) {
      buffer.capacity(capacity);
    }
    buffer.writeBytes(input, arriving);
    if (buffer.writerIndex() < size) {
      return null;
    }
    reset();
    return buffer;
  }

  /** While a client has yet to sign in, its frames are small, and may be bare SASL messages. */
  public void setSigningIn(boolean signingIn) {
    this.signingIn = signingIn;
  }

  /** Whether a frame has begun to arrive. */
  public boolean isMidFrame() {
    return sizeBytesRead > 0;
  }

  /** The size of the frame that is arriving, or 0 while that is unknown. */
  public int announcedBytes() {
    return sizeBytesRead == Integer.BYTES ? size : 0;
  }

  /** The memory that the unfinished frame takes. */
  public int heldBytes() {
    return frame == null ? 0 : frame.capacity();
  }

  /** Frees the unfinished frame. */
  public void discard() {
    if (frame != null) {
      frame.release();
    }
    reset();
  }

  private void reset() {
    frame = null;
    size = 0;
    sizeBytesRead = 0;
  }

  private void checkSize() {
    int minBytes = signingIn ? 1 : RequestFrame.MIN_BYTES;
    if (size >= minBytes && size <= (signingIn ? MAX_SIGN_IN_BYTES : maxFrameBytes)) {
      return;
    }
    byte[] start = ByteBuffer.allocate(Integer.BYTES).putInt(size).array();
    if (HTTP_STARTS.contains(new String(start, StandardCharsets.US_ASCII))) {
      throw new BadFrameException("it looks like HTTP, and this port is for Kafka clients");
    }
    if (size >>> Short.SIZE == TLS_HANDSHAKE) {
      throw new BadFrameException(
          "it looks like TLS, and this port has none; check the client's security.protocol");
    }
    if (size < minBytes) {
      throw RequestFrame.tooShort(size);
    }
    if (signingIn) {
      throw new BadFrameException(
          "a request of %d bytes came before sign-in, when the limit is %d"
              .formatted(size, MAX_SIGN_IN_BYTES));
    }
    throw new BadFrameException(
        "a request of %d bytes is over the limit of %d; send less at once, or raise %s"
            .formatted(size, maxFrameBytes, ProtocolConfig.MAX_REQUEST_BYTES));
  }
}
