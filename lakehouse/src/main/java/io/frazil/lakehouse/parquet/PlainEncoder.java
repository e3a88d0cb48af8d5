package io.frazil.lakehouse.parquet;

import io.frazil.lakehouse.column.ByteStore;
import io.frazil.lakehouse.column.Storage;
import io.frazil.lakehouse.column.ValueReader;

/** Parquet's plain encoding, for data pages and dictionary pages. */
final class PlainEncoder {
  private PlainEncoder() {}

  /** The bytes that the first {@code count} values take. */
  static long size(Storage storage, long[] values, int count) {
    return switch (storage) {
      case BOOLEAN -> (count + Byte.SIZE - 1) / Byte.SIZE;
      case INT, FLOAT -> (long) count * Integer.BYTES;
      case LONG, DOUBLE -> (long) count * Long.BYTES;
      case FIXED -> totalLength(values, count);
      case BYTES -> totalLength(values, count) + (long) count * Integer.BYTES;
    };
  }

  static void encode(ValueReader column, long[] values, int count, ByteSink out) {
    out.reserve(size(column.storage(), values, count));
    switch (column.storage()) {
      case BOOLEAN -> putBits(values, count, out);
      case INT, FLOAT -> putInts(values, count, out);
      case LONG, DOUBLE -> putLongs(values, count, out);
      case FIXED -> putByteStrings(column.bytes(), values, count, /* withLength= */ false, out);
      case BYTES -> putByteStrings(column.bytes(), values, count, /* withLength= */ true, out);
    }
  }

  private static long totalLength(long[] handles, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += ByteStore.length(handles[i]);
    }
    return total;
  }

  private static void putBits(long[] values, int count, ByteSink out) {
    for (int start = 0; start < count; start += Byte.SIZE) {
      int bits = 0;
      for (int i = Math.min(count, start + Byte.SIZE) - 1; i >= start; i--) {
        bits = (bits << 1) | (int) values[i];
      }
      out.putByte(bits);
    }
  }

  private static void putInts(long[] values, int count, ByteSink out) {
    for (int i = 0; i < count; i++) {
      out.putInt((int) values[i]);
    }
  }

  private static void putLongs(long[] values, int count, ByteSink out) {
    for (int i = 0; i < count; i++) {
      out.putLong(values[i]);
    }
  }

  private static void putByteStrings(
      ByteStore store, long[] handles, int count, boolean withLength, ByteSink out) {
    for (int i = 0; i < count; i++) {
      long handle = handles[i];
      if (withLength) {
        out.putInt(ByteStore.length(handle));
      }
      out.put(store.array(handle), ByteStore.offset(handle), ByteStore.length(handle));
    }
  }
}
