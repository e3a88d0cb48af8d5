package io.frazil.lakehouse.rules;

/** How the values of a topic are read. */
public enum ValueFormat {
  /** JSON objects become typed columns; other values are kept as text or bytes. */
  AUTO,
  /** Anything but a JSON object or null is a dead letter. */
  JSON,
  /** Every value is kept as text or bytes. */
  RAW
}
