package io.frazil.catalog.builtin;

import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Refuses names that would not come back as they were given, from SQL or through a URL. */
final class Names {
  private static final int MAX_LENGTH = 255;
  private static final Pattern TABLE = Pattern.compile("(?!\\.\\.?$)[^/\\\\\\p{Cc}]+");

  /** The JDBC catalog stores a namespace as its levels joined by dots. */
  private static final Pattern LEVEL = Pattern.compile("[^./\\\\\\p{Cc}]+");

  private Names() {}

  static void check(Namespace namespace) {
    boolean legal = !namespace.isEmpty() && namespace.toString().length() <= MAX_LENGTH;
    for (String level : namespace.levels()) {
      legal &= LEVEL.matcher(level).matches();
    }
    if (!legal) {
      throw new IllegalArgumentException(
          "Invalid namespace '%s'. Use 1 to %d characters, with no dot, slash or control character."
              .formatted(namespace, MAX_LENGTH));
    }
  }

  static void check(TableIdentifier table) {
    if (table.hasNamespace()) {
      check(table.namespace());
    }
    if (table.name().length() > MAX_LENGTH || !TABLE.matcher(table.name()).matches()) {
      throw new IllegalArgumentException(
          "Invalid name '%s'. Use 1 to %d characters, with no slash or control character."
              .formatted(table.name(), MAX_LENGTH));
    }
  }
}
