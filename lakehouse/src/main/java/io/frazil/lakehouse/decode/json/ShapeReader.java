package io.frazil.lakehouse.decode.json;

import static io.frazil.lakehouse.schema.ColumnBudget.MAX_DEPTH;
import static io.frazil.lakehouse.schema.ColumnBudget.MAX_FIELDS_PER_NESTED_STRUCT;
import static io.frazil.lakehouse.schema.ColumnBudget.MAX_KEY_CHARS;

import com.fasterxml.jackson.core.JsonToken;
import io.frazil.lakehouse.schema.ColumnBudget;
import io.frazil.lakehouse.schema.ColumnBudget.Share;
import io.frazil.lakehouse.schema.SchemaChange;
import io.frazil.lakehouse.schema.Shape;
import io.frazil.lakehouse.schema.Shape.Kind;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Infers columns for values that have none. It asks only for columns within the limits, so a value
 * that can never get one leaves the change empty.
 */
final class ShapeReader {
  private final Reading reading;
  private final ColumnBudget budget;
  private final SchemaChange change;
  private final IdentityHashMap<Shape, Share> sharesOfNewColumns = new IdentityHashMap<>();

  /**
   * An existing struct, as a place for new fields.
   *
   * @param depth of its fields, which is 1 at the top level
   * @param topLevelId the top-level column that it is part of
   */
  record Parent(int structId, int fieldCount, int depth, int topLevelId) {}

  ShapeReader(Reading reading, ColumnBudget budget, SchemaChange change) {
    this.reading = reading;
    this.budget = budget;
    this.change = change;
  }

  /** Takes in the well-formed value of {@code key}, which lies between start and end. */
  void read(Parent parent, String key, byte[] bytes, int start, int end) throws IOException {
    reading.parser.open(bytes, start, end);
    Shape.Struct added = change.fieldsOf(parent.structId);
    boolean topLevel = parent.structId == SchemaChange.TOP_LEVEL;
    Share share =
        topLevel
            ? Objects.requireNonNullElseGet(
                sharesOfNewColumns.get(added.get(key)), budget::newShare)
            : budget.shareOf(parent.topLevelId);
    Shape shape = readField(added, parent.fieldCount, key, parent.depth, share);
    if (shape != null) {
      change.setFieldsOf(parent.structId, added);
      sharesOfNewColumns.put(shape, share);
    }
  }

  private @Nullable Shape readField(
      Shape.Struct struct, int existingFields, String key, int depth, Share share)
      throws IOException {
    Shape known = struct.get(key);
    if (known != null) {
      return readValue(known, depth, share);
    }
    boolean full = depth > 1 && existingFields + struct.size() >= MAX_FIELDS_PER_NESTED_STRUCT;
    if (full || key.length() > MAX_KEY_CHARS) {
      reading.parser.skipChildren();
      return null;
    }
    Shape shape = readValue(null, depth, share);
    if (shape != null) {
      struct.add(key, shape);
    }
    return shape;
  }

  /** Returns {@code known}, having added to it, or else a new shape with at least one leaf. */
  private @Nullable Shape readValue(@Nullable Shape known, int depth, Share share)
      throws IOException {
    ValueParser parser = reading.parser;
    JsonToken token = parser.currentToken();
    boolean open = known == null && depth <= MAX_DEPTH && share.hasRoom();
    if (token == JsonToken.START_OBJECT && (open || known instanceof Shape.Struct)) {
      Shape.Struct struct = known == null ? new Shape.Struct() : (Shape.Struct) known;
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        readField(struct, 0, key, depth + 1, share);
      }
      return struct.size() == 0 ? null : struct;
    }
    if (token == JsonToken.START_ARRAY && (open || known instanceof Shape.Sequence)) {
      Shape element = known == null ? null : ((Shape.Sequence) known).element();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        element = readValue(element, depth + 1, share);
      }
      return known != null || element == null ? known : new Shape.Sequence(element);
    }
    parser.skipChildren();
    Kind kind = kindOf(token);
    if (kind == null) {
      return known;
    }
    Shape shape = known;
    if (open) {
      share.spend(1);
      shape = new Shape.Leaf();
    }
    if (shape instanceof Shape.Leaf leaf) {
      leaf.count(kind);
    }
    return shape;
  }

  private @Nullable Kind kindOf(JsonToken token) {
    return switch (token) {
      case VALUE_STRING -> Kind.STRING;
      case VALUE_TRUE, VALUE_FALSE -> Kind.BOOLEAN;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> kindOf(reading.parser.number());
      default -> null;
    };
  }

  private static @Nullable Kind kindOf(JsonNumber number) {
    if (number.isWrittenAsInteger()) {
      return number.isLong() ? Kind.WHOLE_NUMBER : null;
    }
    return number.suitsDouble() ? Kind.FRACTION : null;
  }
}
