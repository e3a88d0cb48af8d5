package io.frazil.lakehouse.parquet;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The names that columns have inside a file. Readers match columns by id, not by these. */
public final class FileSchemas {
  private FileSchemas() {}

  /**
   * Iceberg escapes the names in a file, so that {@code 1} becomes {@code _1}. If a sibling already
   * has that name, the file is unreadable. This escapes them in the same way but keeps them apart.
   */
  public static Schema withDistinctNames(Schema schema) {
    return new Schema(rename(schema.columns()));
  }

  private static List<NestedField> rename(List<NestedField> siblings) {
    var taken = new HashSet<String>();
    var renamed = new ArrayList<NestedField>();
    for (NestedField field : siblings) {
      String name = AvroSchemaUtil.makeCompatibleName(field.name());
      while (!taken.add(name)) {
        name = name + "_" + field.fieldId();
      }
      renamed.add(NestedField.from(field).withName(name).ofType(rename(field.type())).build());
    }
    return renamed;
  }

  private static Type rename(Type type) {
    if (type instanceof StructType struct) {
      return StructType.of(rename(struct.fields()));
    }
    if (type instanceof ListType list) {
      Type element = rename(list.elementType());
      return list.isElementOptional()
          ? ListType.ofOptional(list.elementId(), element)
          : ListType.ofRequired(list.elementId(), element);
    }
    if (type instanceof MapType map) {
      Type key = rename(map.keyType());
      Type value = rename(map.valueType());
      return map.isValueOptional()
          ? MapType.ofOptional(map.keyId(), map.valueId(), key, value)
          : MapType.ofRequired(map.keyId(), map.valueId(), key, value);
    }
    return type;
  }
}
