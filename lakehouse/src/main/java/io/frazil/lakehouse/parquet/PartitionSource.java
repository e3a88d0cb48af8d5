package io.frazil.lakehouse.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.lakehouse.column.ByteStore;
import io.frazil.lakehouse.column.Storage;
import io.frazil.lakehouse.column.ValueReader;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Computes one partition field from the buffered values of its source column. */
final class PartitionSource {
  private final ValueReader column;
  private final Type type;
  private final Function<Object, Object> transform;
  private final boolean preservesOrder;

  // Iceberg types a partition field's transform with wildcards; its input is our boxed value.
  @SuppressWarnings("unchecked")
  PartitionSource(ValueReader column, Transform<?, ?> transform) {
    this.column = column;
    this.type = column.field().type();
    this.transform = ((Transform<Object, Object>) transform).bind(type);
    this.preservesOrder = transform.preservesOrder();
  }

  /** Whether all rows are seen to share one value, without transforming each. */
  boolean isConstant(int rowCount) {
    int count = column.valuesBefore(rowCount);
    if (count < rowCount) {
      return count == 0;
    }
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      min = Math.min(min, column.value(i));
      max = Math.max(max, column.value(i));
    }
    boolean sortsAsLong = column.storage() == Storage.INT || column.storage() == Storage.LONG;
    return min == max || (preservesOrder && sortsAsLong && Objects.equals(apply(min), apply(max)));
  }

  @Nullable Object valueOf(int row) {
    int index = column.valuesBefore(row);
    return column.valuesBefore(row + 1) == index ? null : apply(column.value(index));
  }

  private @Nullable Object apply(long stored) {
    return transform.apply(box(stored));
  }

  /** Gives the value as Iceberg represents it internally. */
  private Object box(long stored) {
    if (type instanceof DecimalType decimal && column.storage() != Storage.FIXED) {
      return BigDecimal.valueOf(stored, decimal.scale());
    }
    return switch (column.storage()) {
      case BOOLEAN -> Boolean.valueOf(stored != 0);
      case INT -> Integer.valueOf((int) stored);
      case LONG -> Long.valueOf(stored);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) stored));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(stored));
      case BYTES, FIXED -> boxBytes(stored);
    };
  }

  private Object boxBytes(long handle) {
    byte[] array = column.bytes().array(handle);
    int offset = ByteStore.offset(handle);
    int length = ByteStore.length(handle);
    if (type.typeId() == Type.TypeID.STRING) {
      return new String(array, offset, length, UTF_8);
    }
    byte[] copy = Arrays.copyOfRange(array, offset, offset + length);
    return Conversions.fromByteBuffer(type, ByteBuffer.wrap(copy));
  }
}
