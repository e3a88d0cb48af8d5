package io.frazil.lakehouse.column;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/** How a primitive type is held, which is how Iceberg lays it out in Parquet. */
public enum Storage {
  BOOLEAN,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  /** Byte strings of any length. */
  BYTES,
  /** Byte strings of one length. */
  FIXED;

  public boolean isByteString() {
    return this == BYTES || this == FIXED;
  }

  static Storage of(NestedField field) {
    Type type = field.type();
    return switch (type.typeId()) {
      case BOOLEAN -> BOOLEAN;
      case INTEGER, DATE -> INT;
      case LONG, TIME, TIMESTAMP -> LONG;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case STRING, BINARY -> BYTES;
      case UUID, FIXED -> FIXED;
      case DECIMAL -> {
        int precision = ((DecimalType) type).precision();
        yield precision <= 9 ? INT : precision <= 18 ? LONG : FIXED;
      }
      default ->
          throw new IllegalArgumentException(
              "Cannot write column %s: its type is %s. Use a type of Iceberg's format version 2."
                  .formatted(field.name(), type));
    };
  }
}
