package io.frazil.catalog.builtin;

import java.io.Serializable;

/** Where files may lie. */
interface Bounds extends Serializable {
  /** Returns {@code location} if it is within bounds, and throws Iceberg's "forbidden" if not. */
  String confine(String location);
}
