package io.frazil.lakehouse.column;

/**
 * Holds back the byte strings of a column with many distinct values, to intern them together. One
 * at a time, each would wait for two cache misses in turn, a third of the time of a conversion.
 */
final class InternBatch {
  private static final int MAX_VALUES = 64;
  private static final int MAX_BYTES = 4096;

  private final Interner interner;
  private final LongBlocks handles;
  private final byte[] bytes = new byte[MAX_BYTES];
  private final int[] starts = new int[MAX_VALUES + 1];
  private final int[] entries = new int[MAX_VALUES];
  private final int[] hashes = new int[MAX_VALUES];
  private final long[] scratch = new long[MAX_VALUES];
  private int count;

  InternBatch(Interner interner, LongBlocks handles) {
    this.interner = interner;
    this.handles = handles;
  }

  /** Values are stored in order, so that of a dropped row is overwritten by its successor. */
  void add(int entry, byte[] source, int offset, int length) {
    if (count == MAX_VALUES || length > MAX_BYTES - starts[count]) {
      settle();
    }
    if (length > MAX_BYTES || !interner.isActive()) {
      handles.put(entry, interner.add(source, offset, length));
      return;
    }
    System.arraycopy(source, offset, bytes, starts[count], length);
    hashes[count] = ByteStrings.hash(source, offset, length);
    entries[count] = entry;
    starts[count + 1] = starts[count] + length;
    count++;
  }

  /** Stores the handles of all values held back. */
  void settle() {
    interner.prefetch(hashes, count, scratch);
    for (int i = 0; i < count; i++) {
      handles.put(entries[i], interner.add(bytes, starts[i], starts[i + 1] - starts[i], hashes[i]));
    }
    count = 0;
  }
}
