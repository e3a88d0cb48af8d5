package io.frazil.lakehouse.parquet;

import java.util.Arrays;

/** Parquet's hybrid of repeated runs and bit-packed groups, for levels and dictionary ids. */
final class RunLengthEncoder {
  private static final int GROUP = 8;

  /** The most values that a header of one byte can announce. */
  private static final int MAX_PACKED = 63 * GROUP;

  /** A shorter run would cost more in headers than it saves. */
  private static final int MIN_RUN_BITS = 32;

  private static final int MAX_RUN_BYTES = 9;

  private final ByteSink out = new ByteSink();
  private final int[] unpacked = new int[MAX_PACKED];
  private int unpackedCount;
  private int bitWidth;
  private int minRun;
  private int runValue;
  private int runLength;

  /** The bits needed for values up to {@code max}. */
  static int bitWidth(int max) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(max);
  }

  void reset(int newBitWidth) {
    out.clear();
    bitWidth = newBitWidth;
    minRun = Math.max(GROUP, MIN_RUN_BITS / Math.max(1, bitWidth));
    unpackedCount = 0;
    runLength = 0;
  }

  void add(int value, int count) {
    if (value != runValue) {
      endRun();
      runValue = value;
    }
    runLength += count;
  }

  /** Ends the values given to {@link #add}. The result is valid until the next reset. */
  ByteSink finish() {
    endRun();
    pack(unpacked, 0, unpackedCount);
    return out;
  }

  /** Encodes a whole array. It looks for runs only at the start of a group, which is cheap. */
  ByteSink encode(int[] values, int count, int newBitWidth) {
    reset(newBitWidth);
    int packFrom = 0;
    for (int i = 0; i + minRun <= count; ) {
      int value = values[i];
      int end = i + 1;
      if (((values[i + 2] ^ value) | (values[i + 5] ^ value) | (values[i + 7] ^ value)) == 0) {
        while (end < count && values[end] == value) {
          end++;
        }
      }
      if (end - i >= minRun) {
        pack(values, packFrom, i);
        repeat(value, end - i);
        packFrom = end;
        i = end;
      } else {
        i += GROUP;
      }
    }
    pack(values, packFrom, count);
    return out;
  }

  private void endRun() {
    int toFillGroup = -unpackedCount & (GROUP - 1);
    if (runLength >= toFillGroup + minRun) {
      Arrays.fill(unpacked, unpackedCount, unpackedCount + toFillGroup, runValue);
      pack(unpacked, 0, unpackedCount + toFillGroup);
      unpackedCount = 0;
      repeat(runValue, runLength - toFillGroup);
    } else {
      for (int i = 0; i < runLength; i++) {
        unpacked[unpackedCount++] = runValue;
        if (unpackedCount == MAX_PACKED) {
          pack(unpacked, 0, MAX_PACKED);
          unpackedCount = 0;
        }
      }
    }
    runLength = 0;
  }

  private void repeat(int value, int count) {
    out.reserve(MAX_RUN_BYTES);
    out.putVarInt(count << 1);
    for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
      out.putByte(value >>> shift);
    }
  }

  /** Pads the last group with zeros, so only the end of a page may leave one incomplete. */
  private void pack(int[] values, int from, int to) {
    int width = bitWidth;
    for (int start = from; start < to; start += MAX_PACKED) {
      int end = Math.min(to, start + MAX_PACKED);
      int groups = (end - start + GROUP - 1) / GROUP;
      out.reserve(1 + (long) groups * width);
      out.putByte((groups << 1) | 1);
      int endSize = out.size() + groups * width;
      long bits = 0;
      int bitCount = 0;
      for (int i = start; i < end; i++) {
        bits |= (long) values[i] << bitCount;
        bitCount += width;
        if (bitCount >= Integer.SIZE) {
          out.putInt((int) bits);
          bits >>>= Integer.SIZE;
          bitCount -= Integer.SIZE;
        }
      }
      for (; out.size() < endSize; bits >>>= Byte.SIZE) {
        out.putByte((int) bits);
      }
    }
  }
}
