package io.frazil.lakehouse.rules;

import io.frazil.wal.topic.Topic;
import java.util.HashMap;
import java.util.Map;

/** The {@code table.*} settings of the broker, which hold for every topic that has none. */
public final class TableDefaults {
  private final Map<String, String> defaults;

  public TableDefaults(Map<String, String> brokerSettings) {
    defaults = new HashMap<>(brokerSettings);
    defaults.keySet().retainAll(TableRules.definition().names());
  }

  public TableRules rulesOf(Topic topic) {
    return TableRules.of(topic.name(), topic.settings(), defaults);
  }
}
