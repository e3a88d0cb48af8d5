package io.frazil.lakehouse.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Stores each distinct byte string of a column once, for as long as values repeat. Equal values
 * then have equal handles, so a dictionary is later built from the handles alone.
 */
final class Interner {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long[] NO_SLOTS = {};

  private final BlockPool pool;
  private final ByteStore store;
  private long[] slots = NO_SLOTS;
  private boolean active = true;
  private int seen;
  private int distinct;
  private long distinctBytes;

  Interner(BlockPool pool, ByteStore store) {
    this.pool = pool;
    this.store = store;
  }

  boolean isActive() {
    return active;
  }

  long add(byte[] source, int offset, int length) {
    seen++;
    if (!active || length == 0) {
      return store.add(source, offset, length);
    }
    if (2 * distinct >= slots.length) {
      grow();
    }
    int mask = slots.length - 1;
    int slot = hash(source, offset, length) & mask;
    int probes = 0;
    for (long handle; (handle = slots[slot]) != 0; slot = (slot + 1) & mask, probes++) {
      if (ByteStore.length(handle) == length && holds(handle, source, offset, length)) {
        return handle;
      }
    }
    return addDistinct(slot, probes, store.add(source, offset, length));
  }

  void clear() {
    replaceSlots(NO_SLOTS);
    active = true;
    seen = 0;
    distinct = 0;
    distinctBytes = 0;
  }

  private boolean holds(long handle, byte[] source, int offset, int length) {
    int start = ByteStore.offset(handle);
    return Arrays.equals(
        store.array(handle), start, start + length, source, offset, offset + length);
  }

  private long addDistinct(int slot, int probes, long handle) {
    slots[slot] = handle;
    distinctBytes += ByteStore.length(handle);
    if (DictionaryLimits.tooVaried(++distinct, seen)
        || distinctBytes > DictionaryLimits.MAX_BYTES
        || probes > DictionaryLimits.MAX_PROBES) {
      active = false;
      replaceSlots(NO_SLOTS);
    }
    return handle;
  }

  private void grow() {
    long[] larger = new long[Math.max(32, 2 * slots.length)];
    int mask = larger.length - 1;
    for (long handle : slots) {
      if (handle != 0) {
        int slot = hash(store.array(handle), ByteStore.offset(handle), ByteStore.length(handle));
        while (larger[slot & mask] != 0) {
          slot++;
        }
        larger[slot & mask] = handle;
      }
    }
    replaceSlots(larger);
  }

  private void replaceSlots(long[] replacement) {
    pool.count((long) Long.BYTES * (replacement.length - slots.length));
    slots = replacement;
  }

  /** Reads whole words; the last overlaps the one before, which saves a loop over the tail. */
  private static int hash(byte[] bytes, int offset, int length) {
    int end = offset + length;
    long hash = length;
    long last;
    if (length >= Long.BYTES) {
      for (int i = offset; i < end - Long.BYTES; i += Long.BYTES) {
        hash = mix(hash ^ (long) LONGS.get(bytes, i));
      }
      last = (long) LONGS.get(bytes, end - Long.BYTES);
    } else if (length >= Integer.BYTES) {
      long head = (int) INTS.get(bytes, offset);
      last = (head << Integer.SIZE) + (int) INTS.get(bytes, end - Integer.BYTES);
    } else {
      last =
          ((long) bytes[offset] << 24) + (bytes[offset + length / 2] << 16) + (bytes[end - 1] << 8);
    }
    return (int) mix(mix(hash ^ last));
  }

  private static long mix(long value) {
    long product = value * GOLDEN_RATIO;
    return product ^ (product >>> Integer.SIZE);
  }
}
