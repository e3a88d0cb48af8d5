package io.frazil.lakehouse.commit;

/** Where a table goes on from after it was dropped, replaced or rolled back. */
public enum ResumePoint {
  /** Just after the rows that its current snapshot holds. */
  SNAPSHOT,
  /** The oldest record that the log still has, whether or not the table has it too. */
  LOG_START,
  /** The next record to arrive. */
  NOW
}
