package io.frazil.lakehouse.parquet;

import io.frazil.lakehouse.column.DictionaryLimits;
import java.util.Arrays;

/** Numbers the distinct values of a column chunk. It is reused from one chunk to the next. */
final class Dictionary {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int FIRST_SLOT_BITS = 8;

  private long[] values = new long[0];

  /** An open-addressed table of id + 1, at most a quarter full. Only its start may be in use. */
  private int[] slots = new int[0];

  private int slotBits;
  private int size;
  private int seen;

  void clear() {
    size = 0;
    seen = 0;
    rehash(FIRST_SLOT_BITS);
  }

  int size() {
    return size;
  }

  /** The values by id. The array is longer than {@link #size()}. */
  long[] values() {
    return values;
  }

  /**
   * Finds or assigns the id of each value.
   *
   * @return false if the values vary too much. The dictionary then holds what it did before, and
   *     takes no more until cleared.
   */
  boolean assignIds(long[] page, int count, int[] ids) {
    int sizeBefore = size;
    for (int i = 0; i < count; i++) {
      long value = page[i];
      int id = slots[slotOf(value)] - 1;
      if (id < 0 || values[id] != value) {
        id = findOrAdd(value, seen + i + 1);
        if (id < 0) {
          size = sizeBefore;
          return false;
        }
      }
      ids[i] = id;
    }
    seen += count;
    return true;
  }

  /** Writes the values that these ids stand for to {@code target}, each once, and counts them. */
  int distinctValues(int[] ids, int count, long[] target) {
    boolean[] used = new boolean[size];
    for (int i = 0; i < count; i++) {
      used[ids[i]] = true;
    }
    int distinct = 0;
    for (int id = 0; id < size; id++) {
      if (used[id]) {
        target[distinct++] = values[id];
      }
    }
    return distinct;
  }

  private int findOrAdd(long value, int seenWithThis) {
    int slot = slotOf(value);
    for (int probes = 0; slots[slot] != 0; slot = next(slot)) {
      if (values[slots[slot] - 1] == value) {
        return slots[slot] - 1;
      }
      if (++probes > DictionaryLimits.MAX_PROBES) {
        return -1;
      }
    }
    if (DictionaryLimits.tooVaried(size + 1, seenWithThis)) {
      return -1;
    }
    values[size++] = value;
    slots[slot] = size;
    if (size == 1 << (slotBits - 2)) {
      rehash(slotBits + 1);
    }
    return size - 1;
  }

  private void rehash(int newSlotBits) {
    slotBits = newSlotBits;
    int slotCount = 1 << slotBits;
    if (slots.length < slotCount) {
      slots = new int[slotCount];
      values = Arrays.copyOf(values, slotCount / 4);
    } else {
      Arrays.fill(slots, 0, slotCount, 0);
    }
    for (int id = 0; id < size; id++) {
      int slot = slotOf(values[id]);
      while (slots[slot] != 0) {
        slot = next(slot);
      }
      slots[slot] = id + 1;
    }
  }

  private int slotOf(long value) {
    return (int) (((value ^ (value >>> 29)) * GOLDEN_RATIO) >>> (Long.SIZE - slotBits));
  }

  private int next(int slot) {
    return (slot + 1) & ((1 << slotBits) - 1);
  }
}
