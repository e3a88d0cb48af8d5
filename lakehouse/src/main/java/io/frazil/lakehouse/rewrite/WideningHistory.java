package io.frazil.lakehouse.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;

/**
 * The widenings of a table, kept in a property, which a rollback leaves alone. Each widening
 * replaced every file, so a live file that is older than one holds the superseded id.
 */
record WideningHistory(List<Entry> entries) {
  static final String PROPERTY = "frazil.widened-columns";

  private static final int VERSION = 1;

  record Entry(int longId, int doubleId, long sequenceNumber) {}

  /** Leaves out columns that have since been dropped. */
  static WideningHistory of(TableMetadata table) {
    String stored = table.properties().get(PROPERTY);
    List<Entry> all = stored == null ? List.of() : JsonUtil.parse(stored, WideningHistory::parse);
    return new WideningHistory(
        all.stream().filter(entry -> table.schema().findField(entry.doubleId()) != null).toList());
  }

  WideningHistory with(Map<Integer, Integer> doubleIdByLongId, long sequenceNumber) {
    var all = new ArrayList<>(entries);
    doubleIdByLongId.forEach((from, to) -> all.add(new Entry(from, to, sequenceNumber)));
    return new WideningHistory(all);
  }

  /** The columns that {@code file} holds under a superseded id: that id, by the current one. */
  Map<Integer, Integer> supersededIn(DataFile file) {
    // Only a file from before the table had format version 2 lacks the number.
    long added = Objects.requireNonNullElse(file.fileSequenceNumber(), 0L);
    var longIds = new HashMap<Integer, Integer>();
    for (Entry entry : entries) {
      if (added < entry.sequenceNumber()) {
        longIds.put(entry.doubleId(), entry.longId());
      }
    }
    return longIds;
  }

  String toJson() {
    ObjectNode root = JsonUtil.mapper().createObjectNode().put("version", VERSION);
    ArrayNode columns = root.putArray("columns");
    for (Entry entry : entries) {
      columns
          .addObject()
          .put("long-id", entry.longId())
          .put("double-id", entry.doubleId())
          .put("sequence-number", entry.sequenceNumber());
    }
    return root.toString();
  }

  private static List<Entry> parse(JsonNode stored) {
    int version = JsonUtil.getInt("version", stored);
    if (version != VERSION) {
      throw new IllegalStateException(
          "Table property %s has format version %d, but this broker reads %d. Upgrade the broker."
              .formatted(PROPERTY, version, VERSION));
    }
    return JsonUtil.getObjectList(
        "columns",
        stored,
        column ->
            new Entry(
                JsonUtil.getInt("long-id", column),
                JsonUtil.getInt("double-id", column),
                JsonUtil.getLong("sequence-number", column)));
  }
}
