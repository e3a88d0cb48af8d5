package io.frazil.wal.batch;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.RecordBatch;

/** The fixed fields of a record batch of magic 2 that starts at index {@code at} of a buffer. */
public final class BatchHeader {
  public static final int BYTES = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;

  static final int MAGIC = 16;

  private static final int LENGTH = 8;
  private static final int LEADER_EPOCH = 12;
  private static final int ATTRIBUTES = 21;
  private static final int MAX_TIMESTAMP = 35;
  private static final int PRODUCER_ID = 43;
  private static final int PRODUCER_EPOCH = 51;
  private static final int BASE_SEQUENCE = 53;
  private static final int TRANSACTIONAL_FLAG = 0x10;
  private static final int CONTROL_FLAG = 0x20;

  private BatchHeader() {}

  public static long baseOffset(ByteBuffer bytes, int at) {
    return bytes.getLong(at);
  }

  /** The checksum does not cover the base offset. */
  public static void setBaseOffset(ByteBuffer bytes, int at, long offset) {
    bytes.putLong(at, offset);
  }

  /** The checksum does not cover the leader epoch. */
  public static void setLeaderEpoch(ByteBuffer bytes, int at, int epoch) {
    bytes.putInt(at + LEADER_EPOCH, epoch);
  }

  /** How many offsets the batch takes. */
  public static int offsetCount(ByteBuffer bytes, int at) {
    return bytes.getInt(at + DefaultRecordBatch.LAST_OFFSET_DELTA_OFFSET) + 1;
  }

  /** The offset after the batch's last. */
  public static long endOffset(ByteBuffer bytes, int at) {
    return baseOffset(bytes, at) + offsetCount(bytes, at);
  }

  /** The size of the whole batch, header included. */
  public static int size(ByteBuffer bytes, int at) {
    return LENGTH + Integer.BYTES + bytes.getInt(at + LENGTH);
  }

  public static long maxTimestamp(ByteBuffer bytes, int at) {
    return bytes.getLong(at + MAX_TIMESTAMP);
  }

  public static long producerId(ByteBuffer bytes, int at) {
    return bytes.getLong(at + PRODUCER_ID);
  }

  public static short producerEpoch(ByteBuffer bytes, int at) {
    return bytes.getShort(at + PRODUCER_EPOCH);
  }

  public static int baseSequence(ByteBuffer bytes, int at) {
    return bytes.getInt(at + BASE_SEQUENCE);
  }

  public static boolean isTransactional(ByteBuffer bytes, int at) {
    return (bytes.getShort(at + ATTRIBUTES) & TRANSACTIONAL_FLAG) != 0;
  }

  /** Whether the batch is a transaction's marker. */
  public static boolean isControl(ByteBuffer bytes, int at) {
    return (bytes.getShort(at + ATTRIBUTES) & CONTROL_FLAG) != 0;
  }

  /** Whether the buffer holds all of a batch with a possible length, before its limit. */
  public static boolean isWhole(ByteBuffer bytes, int at) {
    int left = bytes.limit() - at;
    return left >= BYTES && size(bytes, at) >= BYTES && size(bytes, at) <= left;
  }

  /** Whether a whole batch has its magic and matches its checksum. */
  public static boolean isIntact(ByteBuffer bytes, int at) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.slice(at + ATTRIBUTES, size(bytes, at) - ATTRIBUTES));
    return bytes.get(at + MAGIC) == RecordBatch.MAGIC_VALUE_V2
        && (int) crc.getValue() == bytes.getInt(at + DefaultRecordBatch.CRC_OFFSET);
  }
}
