package io.frazil.lakehouse.column;

/** When looking for repeated values in a column stops being worth its time and memory. */
public final class DictionaryLimits {
  /** The most bytes of distinct values, as in Iceberg's own writer. */
  public static final int MAX_BYTES = 2 << 20;

  /** Only crafted values collide this often in a hash table that is half empty. */
  public static final int MAX_PROBES = 128;

  private static final int MAX_VALUES = 1 << 17;
  private static final int SAMPLE = 4096;

  private DictionaryLimits() {}

  /**
   * Whether to give up, having found this many distinct values among those seen. Under 3% of
   * repeats in the sample means a pool of more than about 65,000 values.
   */
  public static boolean tooVaried(int distinct, int seen) {
    return distinct >= MAX_VALUES || (distinct == SAMPLE && seen < SAMPLE + SAMPLE / 32);
  }
}
