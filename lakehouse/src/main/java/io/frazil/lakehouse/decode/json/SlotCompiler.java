package io.frazil.lakehouse.decode.json;

import com.fasterxml.jackson.core.JsonToken;
import io.frazil.lakehouse.column.Column;
import io.frazil.lakehouse.column.ListColumn;
import io.frazil.lakehouse.column.MapColumn;
import io.frazil.lakehouse.column.RowBuffer;
import io.frazil.lakehouse.column.StructColumn;
import io.frazil.lakehouse.column.ValueColumn;
import io.frazil.lakehouse.decode.Destination;
import io.frazil.lakehouse.decode.Misfit;
import io.frazil.lakehouse.decode.WideningRule;
import io.frazil.lakehouse.schema.SchemaChange;
import io.frazil.lakehouse.schema.SourceKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;

/** Builds the tree of slots for a schema. */
final class SlotCompiler {
  private final Reading reading;
  private final Destination destination;
  private final SourceKeys sourceKeys;
  private final ScalarSlots scalars;

  SlotCompiler(
      Reading reading, Destination destination, SourceKeys sourceKeys, WideningRule widening) {
    this.reading = reading;
    this.destination = destination;
    this.sourceKeys = sourceKeys;
    this.scalars = new ScalarSlots(reading, destination.isOwnTable(), widening);
  }

  ObjectReader compileRow() {
    return fieldsOf(SchemaChange.TOP_LEVEL, destination.dataColumns(), 1, SchemaChange.TOP_LEVEL);
  }

  private ObjectReader fieldsOf(int structId, List<NestedField> columns, int depth, int topId) {
    RowBuffer rows = destination.rows();
    Map<Integer, ObjectReader.Field> fields = new HashMap<>();
    for (NestedField column : columns) {
      int id = column.fieldId();
      Slot slot = compile(rows.column(id), depth, depth == 1 ? id : topId);
      fields.put(id, new ObjectReader.Field(slot));
    }
    SourceKeys.Matcher matcher = sourceKeys.matcher(columns);
    return new ObjectReader(
        reading,
        new ShapeReader.Parent(structId, columns.size(), depth, topId),
        key -> matcher.columnFor(key).map(column -> fields.get(column.fieldId())));
  }

  private Slot compile(Column column, int depth, int topId) {
    if (column instanceof StructColumn struct) {
      NestedField field = struct.field();
      List<NestedField> columns = field.type().asStructType().fields();
      return structSlot(struct, fieldsOf(field.fieldId(), columns, depth + 1, topId));
    }
    if (column instanceof ListColumn list) {
      return listSlot(list, compile(list.element(), depth + 1, topId));
    }
    if (column instanceof MapColumn map) {
      return new MapSlot(reading, map, compile(map.value(), depth + 1, topId));
    }
    return scalars.slotFor((ValueColumn) column);
  }

  private static Slot structSlot(StructColumn struct, ObjectReader fields) {
    return token -> {
      if (token != JsonToken.START_OBJECT) {
        return Misfit.WRONG_TYPE;
      }
      struct.begin();
      fields.read();
      return null;
    };
  }

  /** An element that does not fit leaves a null, so that the others keep their places. */
  private Slot listSlot(ListColumn list, Slot element) {
    return token -> {
      if (token != JsonToken.START_ARRAY) {
        return Misfit.WRONG_TYPE;
      }
      list.begin();
      JsonToken next;
      while ((next = reading.parser.nextToken()) != JsonToken.END_ARRAY) {
        reading.countElement();
        list.nextElement();
        reading.place(element, next);
      }
      return null;
    };
  }
}
