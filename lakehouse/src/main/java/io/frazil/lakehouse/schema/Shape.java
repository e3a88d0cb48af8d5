package io.frazil.lakehouse.schema;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.jspecify.annotations.Nullable;

/** The type of a column that does not exist yet, as its values have shown it so far. */
public sealed interface Shape {
  /** The kinds of value that make a leaf column. */
  enum Kind {
    BOOLEAN,
    WHOLE_NUMBER,
    FRACTION,
    STRING
  }

  /** Takes the type of most of its values, so that one stray "n/a" does not decide for all. */
  final class Leaf implements Shape {
    private long booleans;
    private long numbers;
    private long strings;
    private boolean fractional;

    public void count(Kind kind) {
      switch (kind) {
        case BOOLEAN -> booleans++;
        case WHOLE_NUMBER, FRACTION -> numbers++;
        case STRING -> strings++;
      }
      fractional |= kind == Kind.FRACTION;
    }

    Type type() {
      if (strings >= Math.max(numbers, booleans)) {
        return StringType.get();
      }
      if (booleans > numbers) {
        return BooleanType.get();
      }
      return fractional ? DoubleType.get() : LongType.get();
    }
  }

  /** A list. */
  record Sequence(Shape element) implements Shape {}

  /** A struct, or the fields that an existing one is to gain, in order of first appearance. */
  final class Struct implements Shape {
    private final Map<String, Member> byFoldedKey = new LinkedHashMap<>();

    /** A field and the first spelling of its key. */
    record Member(String key, Shape shape) {}

    public @Nullable Shape get(String key) {
      Member member = byFoldedKey.get(ColumnNames.fold(key));
      return member == null ? null : member.shape;
    }

    public void add(String key, Shape shape) {
      byFoldedKey.put(ColumnNames.fold(key), new Member(key, shape));
    }

    public int size() {
      return byFoldedKey.size();
    }

    Iterable<Member> members() {
      return byFoldedKey.values();
    }
  }
}
