package io.frazil.lakehouse.column;

import org.apache.iceberg.types.Types.NestedField;

/** A list: {@link #begin()}, then for each element {@link #nextElement()} and its value. */
public final class ListColumn extends Column {
  private final Entries elements;
  private final Column element;

  ListColumn(NestedField field, Entries entries, Column element) {
    super(field, entries);
    this.elements = element.entries.parent;
    this.element = element;
  }

  /** Makes the list present and empty. */
  public void begin() {
    entries.add();
  }

  /** Appends an element, which is null until {@link #element()} is written. */
  public void nextElement() {
    elements.add();
  }

  public Column element() {
    return element;
  }
}
