package io.frazil.lakehouse.parquet;

import io.frazil.lakehouse.column.ValueReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Groups the buffered rows by partition. Within a partition they keep their order. */
final class Partitioner {
  /** The values of a partition, by position in the spec. Equal partitions have equal keys. */
  record Key(List<@Nullable Object> values) implements StructLike {
    @Override
    public int size() {
      return values.size();
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> javaClass) {
      return javaClass.cast(values.get(position));
    }

    @Override
    public <T> void set(int position, T value) {
      throw new UnsupportedOperationException("A partition key is immutable.");
    }
  }

  private record Field(int position, PartitionSource source) {}

  private final int width;

  /** Leaves out void fields, which are always null and whose source may have been dropped. */
  private final List<Field> fields = new ArrayList<>();

  Partitioner(PartitionSpec spec, List<ValueReader> columns) {
    this.width = spec.fields().size();
    for (int position = 0; position < width; position++) {
      PartitionField field = spec.fields().get(position);
      if (!field.transform().isVoid()) {
        var source = new PartitionSource(sourceOf(field, columns), field.transform());
        fields.add(new Field(position, source));
      }
    }
  }

  Map<Key, RowRanges> split(int rowCount, FileLimit limit) {
    @Nullable Object[] current = new Object[width];
    var varying = new ArrayList<Field>();
    for (Field field : fields) {
      current[field.position()] = field.source().valueOf(0);
      if (!field.source().isConstant(rowCount)) {
        varying.add(field);
      }
    }
    var partitions = new LinkedHashMap<Key, RowRanges>();
    RowRanges rows = rowsOf(current, partitions);
    int from = 0;
    for (int row = 1; row < rowCount && !varying.isEmpty(); row++) {
      boolean changed = false;
      for (Field field : varying) {
        Object value = field.source().valueOf(row);
        changed |= !Objects.equals(value, current[field.position()]);
        current[field.position()] = value;
      }
      if (changed) {
        rows.add(from, row);
        rows = rowsOf(current, partitions);
        limit.check(partitions.size());
        from = row;
      }
    }
    rows.add(from, rowCount);
    return partitions;
  }

  private static RowRanges rowsOf(@Nullable Object[] values, Map<Key, RowRanges> partitions) {
    var key = new Key(Arrays.asList(values.clone()));
    return partitions.computeIfAbsent(key, unused -> new RowRanges());
  }

  private static ValueReader sourceOf(PartitionField field, List<ValueReader> columns) {
    return columns.stream()
        .filter(column -> column.field().fieldId() == field.sourceId())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Partition field %s needs the column with id %d, which the schema lacks."
                        .formatted(field.name(), field.sourceId())));
  }
}
