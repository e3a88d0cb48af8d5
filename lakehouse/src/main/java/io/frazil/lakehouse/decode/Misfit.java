package io.frazil.lakehouse.decode;

import io.frazil.lakehouse.rules.TableRules;

/** Why a value is rescued. */
public enum Misfit {
  WRONG_TYPE("not of its column's type"),
  INEXACT("its column's type cannot hold it exactly"),
  NOT_WIDENED(
      "a fraction in a long column that cannot be widened (the table is larger than "
          + TableRules.MAX_WIDENING_BYTES
          + ", or the column is a partition, sort or key column, or holds integers beyond 2^53)"),
  NO_COLUMN(
      "has no column (past "
          + TableRules.MAX_COLUMNS
          + " or another limit, or no column type holds it)"),
  REPEATED_KEY("its column already has a value from this record"),
  STORED_AS_TEXT("not a string; its string column has it as text"),
  STORED_ROUNDED("its column has the nearest double"),
  STORED_REPAIRED("not valid Unicode; its column has it with U+FFFD in the broken places");

  private final String reason;

  Misfit(String reason) {
    this.reason = reason;
  }

  /** Whether the value may yet fit once the schema has changed. */
  boolean awaitsSchema() {
    return this == NO_COLUMN || this == NOT_WIDENED;
  }

  public String reason() {
    return reason;
  }
}
