package io.frazil.broker.check;

import static java.util.Comparator.comparing;

import io.frazil.broker.app.BrokerConfig;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** Takes the settings' secrets out of what a server said, since it may repeat what it was sent. */
final class Redaction {
  private static final Pattern SECRET_OF_CATALOG =
      Pattern.compile("catalog\\.(header\\..*|.*(secret.*|token|credential|password|sse\\.key))");

  /** The secret within {@code id:secret}, {@code Bearer token} or a JDBC URL. */
  private static final Pattern INNER_SECRET =
      Pattern.compile("password=([^&]+)|^(?!jdbc:)[^: ]+[: ](.+)");

  private final List<String> secrets;

  Redaction(Map<String, String> settings) {
    Map<String, ConfigDef.ConfigKey> keys = BrokerConfig.definition().configKeys();
    secrets =
        settings.entrySet().stream()
            .filter(setting -> isSecret(setting.getKey(), keys))
            .flatMap(setting -> withParts(setting.getValue()))
            .filter(secret -> !secret.isEmpty())
            .sorted(comparing(String::length).reversed())
            .toList();
  }

  String apply(String text) {
    String redacted = text;
    for (String secret : secrets) {
      redacted = redacted.replace(secret, "[hidden]");
    }
    return redacted;
  }

  private static boolean isSecret(String name, Map<String, ConfigDef.ConfigKey> keys) {
    ConfigDef.ConfigKey key = keys.get(name);
    return key == null
        ? SECRET_OF_CATALOG.matcher(name).matches()
        : key.type == ConfigDef.Type.PASSWORD;
  }

  private static Stream<String> withParts(String value) {
    return Stream.concat(
        Stream.of(value),
        INNER_SECRET
            .matcher(value)
            .results()
            .map(part -> part.group(part.group(1) == null ? 2 : 1)));
  }
}
