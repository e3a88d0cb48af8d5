package io.frazil.lakehouse.progress;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A place in a topic: one offset per partition. Partitions that came later stand at 0. */
public final class PartitionOffsets {
  public static final PartitionOffsets ZERO = new PartitionOffsets(new long[0]);

  /** Without trailing zeros, so that equal places are equal arrays. */
  private final long[] offsets;

  private PartitionOffsets(long[] offsets) {
    int length = offsets.length;
    while (length > 0 && offsets[length - 1] == 0) {
      length--;
    }
    this.offsets = Arrays.copyOf(offsets, length);
  }

  public static PartitionOffsets of(int partitions, IntToLongFunction offsetOfPartition) {
    return new PartitionOffsets(
        IntStream.range(0, partitions).mapToLong(offsetOfPartition).toArray());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static PartitionOffsets parse(String text) {
    return text.isEmpty()
        ? ZERO
        : new PartitionOffsets(Arrays.stream(text.split(",")).mapToLong(Long::parseLong).toArray());
  }

  public long get(int partition) {
    return partition < offsets.length ? offsets[partition] : 0;
  }

  /** Every partition from this one on stands at 0. */
  public int partitions() {
    return offsets.length;
  }

  public PartitionOffsets max(PartitionOffsets other) {
    return combine(other, Math::max);
  }

  public PartitionOffsets min(PartitionOffsets other) {
    return combine(other, Math::min);
  }

  /** How many offsets lie between here and {@code end}, in the partitions where it is ahead. */
  public long distanceTo(PartitionOffsets end) {
    long distance = 0;
    for (int partition = 0; partition < end.partitions(); partition++) {
      distance += Math.max(0, end.get(partition) - get(partition));
    }
    return distance;
  }

  /** The place after half of the offsets up to {@code end}, taken one partition after another. */
  public PartitionOffsets halfwayTo(PartitionOffsets end) {
    long left = distanceTo(end) / 2;
    long[] middle = new long[end.partitions()];
    for (int partition = 0; partition < middle.length; partition++) {
      long taken = Math.min(left, end.get(partition) - get(partition));
      middle[partition] = get(partition) + taken;
      left -= taken;
    }
    return new PartitionOffsets(middle);
  }

  public boolean reaches(PartitionOffsets end) {
    return distanceTo(end) == 0;
  }

  public Map<Integer, Long> toMap(int partitions) {
    return IntStream.range(0, partitions).boxed().collect(Collectors.toMap(p -> p, this::get));
  }

  private PartitionOffsets combine(PartitionOffsets other, LongBinaryOperator operator) {
    return of(
        Math.max(partitions(), other.partitions()),
        p -> operator.applyAsLong(get(p), other.get(p)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PartitionOffsets that && Arrays.equals(offsets, that.offsets);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(offsets);
  }

  @JsonValue
  @Override
  public String toString() {
    return Arrays.stream(offsets).mapToObj(Long::toString).collect(Collectors.joining(","));
  }
}
