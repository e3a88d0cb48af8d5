package io.frazil.lakehouse.column;

import java.util.List;
import org.apache.iceberg.types.Types.NestedField;

/** A struct. After {@link #begin()}, its fields may be written in any order. */
public final class StructColumn extends Column {
  private final List<Column> fields;

  StructColumn(NestedField field, Entries entries, List<Column> fields) {
    super(field, entries);
    this.fields = fields;
  }

  /** Makes the struct present, with every field null. */
  public void begin() {
    entries.add();
  }

  /** In the order of the schema. */
  public List<Column> fields() {
    return fields;
  }
}
