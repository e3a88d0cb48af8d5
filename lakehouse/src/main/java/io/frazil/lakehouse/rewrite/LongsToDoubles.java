package io.frazil.lakehouse.rewrite;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Turns the longs of some columns into doubles, wherever in a row they are. */
final class LongsToDoubles {
  private final Schema schema;

  /** The columns to convert, and all that enclose them. */
  private final Set<Integer> affected = new HashSet<>();

  LongsToDoubles(Schema schema, Set<Integer> longIds) {
    this.schema = schema;
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    for (Integer longId : longIds) {
      for (Integer id = longId; id != null; id = parents.get(id)) {
        affected.add(id);
      }
    }
  }

  /** Changes {@code row} in place, or throws {@link RefusedException}. */
  Record convert(Record row) {
    return convertFields(schema.columns(), row);
  }

  private Record convertFields(List<NestedField> fields, Record struct) {
    for (int i = 0; i < fields.size(); i++) {
      struct.set(i, convertValue(fields.get(i), struct.get(i)));
    }
    return struct;
  }

  private @Nullable Object convertValue(NestedField field, @Nullable Object value) {
    if (value == null || !affected.contains(field.fieldId())) {
      return value;
    }
    Type type = field.type();
    if (type.isPrimitiveType()) {
      return exactDouble(field, (Long) value);
    }
    List<NestedField> parts = type.asNestedType().fields();
    if (value instanceof List<?> list) {
      var converted = new ArrayList<@Nullable Object>(list.size());
      list.forEach(element -> converted.add(convertValue(parts.get(0), element)));
      return converted;
    }
    if (value instanceof Map<?, ?> map) {
      var converted = new LinkedHashMap<@Nullable Object, @Nullable Object>();
      map.forEach(
          (key, mapped) ->
              converted.put(convertValue(parts.get(0), key), convertValue(parts.get(1), mapped)));
      return converted;
    }
    return convertFields(parts, (Record) value);
  }

  private static double exactDouble(NestedField field, long value) {
    double converted = (double) value;
    // The largest long rounds up to 2^63, which the cast back would clamp to it again.
    if ((long) converted != value || value == Long.MAX_VALUE) {
      throw new RefusedException(field.fieldId(), Refusal.INEXACT_VALUE);
    }
    return converted;
  }
}
