package io.frazil.lakehouse.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A reusable little-endian buffer. Writers {@link #reserve} once, then put without checks. */
final class ByteSink {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array = new byte[1024];
  private int size;

  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  void reserve(long bytes) {
    if (bytes > array.length - size) {
      array = Arrays.copyOf(array, Math.toIntExact(Math.max(size + bytes, array.length * 3L / 2)));
    }
  }

  void putByte(int value) {
    array[size++] = (byte) value;
  }

  void putInt(int value) {
    INTS.set(array, size, value);
    size += Integer.BYTES;
  }

  void putLong(long value) {
    LONGS.set(array, size, value);
    size += Long.BYTES;
  }

  void putVarInt(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      putByte(rest | 0x80);
    }
    putByte(rest);
  }

  void put(byte[] source, int offset, int length) {
    System.arraycopy(source, offset, array, size, length);
    size += length;
  }
}
