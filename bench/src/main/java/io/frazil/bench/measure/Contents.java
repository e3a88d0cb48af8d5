package io.frazil.bench.measure;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.frazil.bench.load.Load;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A count of records and a checksum over their every value, the same whether they are JSON or rows,
 * and whatever the order of records and fields.
 */
record Contents(long records, long checksum) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Contents of(Load load, long records) throws IOException {
    Supplier<byte[]> values = load.values();
    long checksum = 0;
    for (long i = 0; i < records; i++) {
      checksum += hash(JSON.readValue(values.get(), Object.class));
    }
    return new Contents(records, checksum);
  }

  static Contents of(Table table) throws IOException {
    List<String> fromValues =
        table.schema().columns().stream()
            .map(NestedField::name)
            .filter(name -> !name.startsWith("_kafka_"))
            .toList();
    long records = 0;
    long checksum = 0;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select(fromValues).build()) {
      for (Record row : rows) {
        records++;
        checksum += hash(row);
      }
    }
    return new Contents(records, checksum);
  }

  static long hash(@Nullable Object value) {
    long hash = 0;
    if (value instanceof Record row) {
      List<NestedField> fields = row.struct().fields();
      for (int i = 0; i < fields.size(); i++) {
        hash += hashField(fields.get(i).name(), row.get(i));
      }
    } else if (value instanceof Map<?, ?> object) {
      for (Map.Entry<?, ?> field : object.entrySet()) {
        hash += hashField(field.getKey(), field.getValue());
      }
    } else if (value instanceof List<?> list) {
      for (Object element : list) {
        hash = mix(hash + hash(element));
      }
    } else if (value instanceof Number number) {
      hash = mix(Double.doubleToLongBits(number.doubleValue())) + number.longValue();
    } else if (value != null) {
      hash = value.hashCode();
    }
    return mix(hash);
  }

  /** A null column is the same as a missing key. */
  private static long hashField(Object name, @Nullable Object value) {
    return value == null ? 0 : mix(hash(name) + 31 * hash(value));
  }

  private static long mix(long value) {
    long product = (value + 1) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 29);
  }
}
