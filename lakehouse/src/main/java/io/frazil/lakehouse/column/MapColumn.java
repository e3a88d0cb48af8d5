package io.frazil.lakehouse.column;

import org.apache.iceberg.types.Types.NestedField;

/** A map: {@link #begin()}, then for each entry {@link #nextEntry()}, its key and its value. */
public final class MapColumn extends Column {
  private final Entries pairs;
  private final Column key;
  private final Column value;

  MapColumn(NestedField field, Entries entries, Column key, Column value) {
    super(field, entries);
    this.pairs = key.entries.parent;
    this.key = key;
    this.value = value;
  }

  /** Makes the map present and empty. */
  public void begin() {
    entries.add();
  }

  /** Appends an entry. The caller keeps the keys of one map distinct. */
  public void nextEntry() {
    pairs.add();
  }

  public Column key() {
    return key;
  }

  public Column value() {
    return value;
  }
}
