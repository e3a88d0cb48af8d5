package io.frazil.lakehouse.column;

import static io.frazil.lakehouse.column.BlockPool.LONG_BLOCK_BITS;
import static io.frazil.lakehouse.column.BlockPool.LONG_BLOCK_LENGTH;

import java.util.Arrays;

/** An array of longs that grows by pooled blocks. */
final class LongBlocks {
  private static final int MASK = LONG_BLOCK_LENGTH - 1;
  private static final long[][] NONE = {};

  private final BlockPool pool;
  private long[][] blocks = NONE;
  private int blockCount;

  LongBlocks(BlockPool pool) {
    this.pool = pool;
  }

  /** Overwrites a value, or appends one just past the highest index so far. */
  void put(int index, long value) {
    int block = index >>> LONG_BLOCK_BITS;
    if (block == blockCount) {
      grow();
    }
    blocks[block][index & MASK] = value;
  }

  long get(int index) {
    return blocks[index >>> LONG_BLOCK_BITS][index & MASK];
  }

  void copy(int from, int to, long[] target, int targetOffset) {
    for (int index = from; index < to; ) {
      int length = Math.min(to - index, LONG_BLOCK_LENGTH - (index & MASK));
      System.arraycopy(
          blocks[index >>> LONG_BLOCK_BITS],
          index & MASK,
          target,
          targetOffset + index - from,
          length);
      index += length;
    }
  }

  void clear() {
    for (int i = 0; i < blockCount; i++) {
      pool.giveBack(blocks[i]);
    }
    blocks = NONE;
    blockCount = 0;
  }

  private void grow() {
    if (blockCount == blocks.length) {
      blocks = Arrays.copyOf(blocks, Math.max(4, 2 * blockCount));
    }
    blocks[blockCount++] = pool.takeLongs();
  }
}
