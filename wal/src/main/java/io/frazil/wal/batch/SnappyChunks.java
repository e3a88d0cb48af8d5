package io.frazil.wal.batch;

import java.nio.ByteBuffer;
import org.apache.kafka.common.InvalidRecordException;

/**
 * Checks the lengths in Snappy data before the decoder sees them, since it allocates whatever they
 * claim. The data is one raw chunk, or a header followed by chunks that each have their size first.
 */
final class SnappyChunks {
  /** The byte 0x82, "SNAPPY" and a zero. */
  private static final long MAGIC = 0x82534E4150505900L;

  private static final int HEADER_BYTES = 16;
  private static final int MAX_VARINT_BYTES = 5;

  private SnappyChunks() {}

  /**
   * The size that the data, from index 0 to the limit, says that it inflates to.
   *
   * @throws InvalidRecordException if a chunk is cut off
   */
  static long claimedBytes(ByteBuffer data) {
    if (!isHeader(data, 0)) {
      return claimOfChunk(data);
    }
    long claimed = 0;
    for (int at = 0; at < data.limit(); ) {
      if (isHeader(data, at)) {
        at += HEADER_BYTES;
        continue;
      }
      int left = data.limit() - at - Integer.BYTES;
      int size = left < 0 ? -1 : data.getInt(at);
      if (size < 0 || size > left) {
        throw cutOff();
      }
      claimed += claimOfChunk(data.slice(at + Integer.BYTES, size));
      at += Integer.BYTES + size;
    }
    return claimed;
  }

  private static boolean isHeader(ByteBuffer data, int at) {
    return data.limit() - at >= HEADER_BYTES && data.getLong(at) == MAGIC;
  }

  private static long claimOfChunk(ByteBuffer chunk) {
    long claim = 0;
    for (int at = 0; at < Math.min(chunk.limit(), MAX_VARINT_BYTES); at++) {
      claim |= (chunk.get(at) & 0x7fL) << (7 * at);
      if (chunk.get(at) >= 0) {
        return claim;
      }
    }
    throw cutOff();
  }

  private static InvalidRecordException cutOff() {
    return new InvalidRecordException("Cannot decompress the batch as snappy: a chunk is cut off.");
  }
}
