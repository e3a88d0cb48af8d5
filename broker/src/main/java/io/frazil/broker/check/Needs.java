package io.frazil.broker.check;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a check depends on.
 *
 * @param settings to look at if it fails for another reason than a permission
 * @param grants the resource on which each IAM action must be allowed
 */
record Needs(String settings, Map<String, String> grants) {
  static Needs settings(String settings) {
    return new Needs(settings, Map.of());
  }

  Needs and(String resource, String... actions) {
    var more = new LinkedHashMap<>(grants);
    for (String action : actions) {
      more.put(action, resource);
    }
    return new Needs(settings, more);
  }
}
