package io.frazil.lakehouse.column;

import org.apache.iceberg.types.Types.NestedField;

/**
 * A field of the schema. What is written to it belongs to the row, struct, list element or map
 * entry above it that was begun last, so the caller must have begun that one in the current row.
 * Nothing needs ending, and a column that is left alone is null.
 */
public abstract sealed class Column permits ValueColumn, StructColumn, ListColumn, MapColumn {
  final Entries entries;
  private final NestedField field;

  Column(NestedField field, Entries entries) {
    this.field = field;
    this.entries = entries;
  }

  public final NestedField field() {
    return field;
  }

  /** Whether the enclosing row, struct or element already has this field. Setting twice fails. */
  public final boolean isSet() {
    return entries.isInLatestOwner();
  }

  /** Makes this field null again in the enclosing row, struct or element, with all that it held. */
  public final void unset() {
    if (isSet()) {
      entries.truncate(entries.size() - 1);
    }
  }
}
