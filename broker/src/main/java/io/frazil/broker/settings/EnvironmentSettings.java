package io.frazil.broker.settings;

import static java.util.stream.Collectors.toMap;

import io.frazil.catalog.CatalogConfig;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** Reads {@code data.dir} from {@code FRAZIL_DATA_DIR}, and so on. */
final class EnvironmentSettings {
  private static final String PREFIX = "FRAZIL_";

  /**
   * Matches {@code NAME=value} of what is no setting: where Frazil is installed, what client
   * commands read, and what Kubernetes injects for each service named frazil or frazil-something.
   */
  private static final Pattern NO_SETTING =
      Pattern.compile(
          String.join(
              "|",
              "FRAZIL_(HOME|URL|USER|PASSWORD|TOKEN|CA_FILE)=.*",
              "\\w+_SERVICE_(HOST|PORT(_\\w+)?)=.*",
              "\\w+_PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?=.*",
              "\\w+_PORT=(tcp|udp|sctp)://.*"));

  private EnvironmentSettings() {}

  static Map<String, String> from(Map<String, String> environment, Set<String> knownKeys) {
    Map<String, String> keyByVariable =
        knownKeys.stream().collect(toMap(EnvironmentSettings::variableFor, key -> key));
    var settings = new HashMap<String, String>();
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX) && !NO_SETTING.matcher(name + "=" + value).matches()) {
            settings.put(keyFor(name, keyByVariable), value);
          }
        });
    return settings;
  }

  private static String keyFor(String variable, Map<String, String> keyByVariable) {
    String known = keyByVariable.get(variable);
    if (known != null) {
      return known;
    }
    if (variable.startsWith(variableFor(CatalogConfig.PREFIX))) {
      // Iceberg's own convention, since its keys hold both dots and hyphens.
      String name = variable.substring(PREFIX.length()).toLowerCase(Locale.ROOT);
      return name.replace("__", "-").replace('_', '.');
    }
    throw new ConfigException(UnknownKeys.message(variable, keyByVariable.keySet()));
  }

  private static String variableFor(String key) {
    return PREFIX + key.toUpperCase(Locale.ROOT).replace('.', '_');
  }
}
