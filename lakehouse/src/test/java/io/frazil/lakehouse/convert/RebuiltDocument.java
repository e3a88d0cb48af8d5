package io.frazil.lakehouse.convert;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A document as the values at its leaves, by path, made either from its JSON or from its row. Nulls
 * and empty containers are left out.
 */
final class RebuiltDocument {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private RebuiltDocument() {}

  static Map<String, Object> of(String document) throws IOException {
    var leaves = new TreeMap<String, Object>();
    collect("", JSON.readTree(document), leaves);
    return leaves;
  }

  /** What is rescued overrides the columns. */
  static Map<String, Object> of(Map<?, ?> row, Map<String, String> keysByColumn)
      throws IOException {
    var leaves = new TreeMap<String, Object>();
    var data = new LinkedHashMap<Object, Object>(row);
    data.keySet().retainAll(keysByColumn.keySet());
    collect("", JSON.valueToTree(withKeys(data, keysByColumn)), leaves);
    if (row.get("_rescued") instanceof String rescued) {
      for (Map.Entry<String, JsonNode> entry : JSON.readTree(rescued).properties()) {
        collect(entry.getKey(), entry.getValue(), leaves);
      }
    }
    return leaves;
  }

  private static Object withKeys(Object value, Map<String, String> keysByColumn) {
    if (value instanceof Map<?, ?> struct) {
      var object = new LinkedHashMap<String, Object>();
      struct.forEach(
          (name, field) -> object.put(keysByColumn.get(name), withKeys(field, keysByColumn)));
      return object;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(element -> withKeys(element, keysByColumn)).toList();
    }
    return value instanceof Double number ? BigDecimal.valueOf(number) : value;
  }

  private static void collect(String path, JsonNode node, Map<String, Object> leaves) {
    if (node.isObject()) {
      node.properties().forEach(e -> collect(child(path, e.getKey()), e.getValue(), leaves));
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        collect(path + "[" + i + "]", node.get(i), leaves);
      }
    } else if (!node.isNull()) {
      leaves.put(path, node.isNumber() ? node.decimalValue().stripTrailingZeros() : node);
    }
  }

  private static String child(String path, String key) {
    if (key.matches("[^.\\[\\]\"#]+")) {
      return path.isEmpty() ? key : path + "." + key;
    }
    return path + "[" + JSON.valueToTree(key) + "]";
  }
}
