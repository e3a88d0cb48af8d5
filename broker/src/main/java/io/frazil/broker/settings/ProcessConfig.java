package io.frazil.broker.settings;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigException;

/**
 * The settings that belong to no module.
 *
 * @param dataDir absolute
 */
public record ProcessConfig(
    Path dataDir,
    HttpListener httpListener,
    Optional<String> rack,
    boolean allowAnonymous,
    boolean allowCleartextSecrets,
    String logLevel) {
  public static final String DATA_DIR = "data.dir";
  public static final String RACK = "broker.rack";
  public static final String ALLOW_ANONYMOUS = "allow.anonymous";
  public static final String ALLOW_CLEARTEXT = "allow.cleartext.secrets";
  public static final String LOG_LEVEL = "log.level";

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            DATA_DIR,
            ConfigDef.Type.STRING,
            "./data",
            HIGH,
            "The directory for local data: all of it, unless `storage.url` and `metadata.url` say"
                + " otherwise.")
        .define(
            HttpListener.KEY,
            ConfigDef.Type.STRING,
            "http://127.0.0.1:8081",
            HIGH,
            "The `http` or `https` address of the built-in catalog, the API, metrics and health checks. Port 0 takes"
                + " a free port.")
        .define(
            ALLOW_ANONYMOUS,
            ConfigDef.Type.BOOLEAN,
            false,
            HIGH,
            "Permits listeners without sign-in beyond loopback, and HTTP requests without it.")
        .define(
            ALLOW_CLEARTEXT,
            ConfigDef.Type.BOOLEAN,
            false,
            MEDIUM,
            "Permits passwords, keys and tokens without TLS beyond loopback, as when TLS ends at a load balancer.")
        .define(
            HttpListener.ALLOWED_HOSTS,
            ConfigDef.Type.LIST,
            "",
            LOW,
            "If given, the HTTP port answers only to these names and to those of loopback, as a listener on loopback always does. For a container's port that is published on loopback.")
        .define(RACK, ConfigDef.Type.STRING, null, MEDIUM, "The broker's rack or zone.")
        .define(
            LOG_LEVEL,
            ConfigDef.Type.STRING,
            "info",
            CaseInsensitiveValidString.in("debug", "info", "warn", "error"),
            LOW,
            "How much Frazil's own code logs. Libraries log warnings and errors.");
  }

  /** Reads the keys of {@link #definition()} and ignores all others. */
  public static ProcessConfig from(Map<String, String> settings) {
    var config = new AbstractConfig(definition(), settings, false);
    return new ProcessConfig(
        directory(config.getString(DATA_DIR)),
        HttpListener.parse(
            config.getString(HttpListener.KEY), config.getList(HttpListener.ALLOWED_HOSTS)),
        Optional.ofNullable(config.getString(RACK)),
        config.getBoolean(ALLOW_ANONYMOUS),
        config.getBoolean(ALLOW_CLEARTEXT),
        config.getString(LOG_LEVEL));
  }

  /** No shell expands the {@code ~} in a file, or in {@code --set data.dir=~/frazil}. */
  private static Path directory(String text) {
    boolean atHome = text.equals("~") || text.startsWith("~/");
    try {
      return Path.of(atHome ? System.getProperty("user.home") + text.substring(1) : text)
          .toAbsolutePath()
          .normalize();
    } catch (InvalidPathException e) {
      throw new ConfigException(DATA_DIR, text, e.getReason());
    }
  }
}
