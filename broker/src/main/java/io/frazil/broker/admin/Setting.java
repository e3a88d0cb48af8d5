package io.frazil.broker.admin;

import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.jspecify.annotations.Nullable;

/**
 * One setting as admin clients see it.
 *
 * @param layers every place that gives it a value, the one in force first
 */
record Setting(ConfigKey key, List<Layer> layers) {
  record Layer(String name, @Nullable String value, ConfigSource source) {}

  Setting {
    // Dropped here, so that no reply can hold a secret.
    if (isSecret(key)) {
      layers = layers.stream().map(layer -> new Layer(layer.name(), null, layer.source())).toList();
    }
  }

  Layer inForce() {
    return layers.get(0);
  }

  boolean isSecret() {
    return isSecret(key);
  }

  private static boolean isSecret(ConfigKey key) {
    return key.type == ConfigDef.Type.PASSWORD;
  }
}
