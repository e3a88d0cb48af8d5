package io.frazil.lakehouse.parquet;

import java.util.Arrays;

/** Some of the buffered rows, in the order in which they are to be written. */
final class RowRanges {
  private int[] bounds = new int[2];
  private int rangeCount;
  private int rowCount;

  void add(int from, int to) {
    rowCount += to - from;
    if (rangeCount > 0 && to(rangeCount - 1) == from) {
      bounds[2 * rangeCount - 1] = to;
      return;
    }
    if (2 * rangeCount == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    bounds[2 * rangeCount] = from;
    bounds[2 * rangeCount + 1] = to;
    rangeCount++;
  }

  int rangeCount() {
    return rangeCount;
  }

  int rowCount() {
    return rowCount;
  }

  int from(int range) {
    return bounds[2 * range];
  }

  int to(int range) {
    return bounds[2 * range + 1];
  }
}
