package io.frazil.broker.admin;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Right;
import io.frazil.lakehouse.rules.TableRules;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.errors.ClusterAuthorizationException;

/** Whoever points a topic at a table writes to that table, and gives it the topic's rights. */
final class TablePlacement {
  private TablePlacement() {}

  /** Only an administrator may set, change or unset a topic's table or namespace. */
  static void check(Caller caller, Map<String, String> before, Map<String, String> after) {
    for (String key : List.of(TableRules.NAMESPACE, TableRules.NAME)) {
      if (!Objects.equals(before.get(key), after.get(key)) && !caller.may(Right.ALTER_CLUSTER)) {
        throw new ClusterAuthorizationException(
            "Cannot change %s: %s".formatted(key, caller.denied(Right.ALTER_CLUSTER).getMessage()));
      }
    }
  }
}
