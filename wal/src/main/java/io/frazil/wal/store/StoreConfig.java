package io.frazil.wal.store;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;

/**
 * Where records and the built-in catalog's tables are stored.
 *
 * @param url {@code file:///dir} or {@code s3://bucket/prefix}
 * @param s3Endpoint an S3-compatible server to use instead of AWS
 */
public record StoreConfig(URI url, Optional<URI> s3Endpoint) {
  public static final String URL = "storage.url";
  public static final String S3_ENDPOINT = "storage.s3.endpoint";

  public StoreConfig {
    boolean directory = "file".equals(url.getScheme()) && url.getAuthority() == null;
    boolean bucket = "s3".equals(url.getScheme()) && url.getAuthority() != null;
    if (!(directory || bucket) || !isPlain(url)) {
      throw new ConfigException(
          URL
              + " must be file:///absolute/directory or s3://bucket/prefix, with no credentials"
              + " or options.");
    }
    if (s3Endpoint.isPresent() && !isHttp(s3Endpoint.get())) {
      throw new ConfigException(
          S3_ENDPOINT + " must be http://host:port or https://host:port, with no credentials.");
    }
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            URL,
            ConfigDef.Type.STRING,
            null,
            Importance.HIGH,
            "Where the log and the built-in catalog's tables are stored: `file:///dir` or"
                + " `s3://bucket/prefix`. By default `storage` under `data.dir`.")
        .define(
            S3_ENDPOINT,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The URL of an S3-compatible server, addressed in path style. By default AWS."
                + " Credentials and region come from the AWS SDK's usual sources.");
  }

  public static StoreConfig from(Map<String, String> settings, Path dataDir) {
    Map<String, Object> values = definition().parse(settings);
    return new StoreConfig(
        uri(values, URL).orElseGet(() -> dataDir.resolve("storage").toUri().normalize()),
        uri(values, S3_ENDPOINT));
  }

  /** Storage in a local directory. */
  public static StoreConfig directory(Path directory) {
    return new StoreConfig(directory.toUri(), Optional.empty());
  }

  public boolean isS3() {
    return "s3".equals(url.getScheme());
  }

  private static Optional<URI> uri(Map<String, Object> values, String name) {
    if (!(values.get(name) instanceof String text) || text.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(new URI(text.replace(" ", "%20")));
    } catch (URISyntaxException e) {
      throw new ConfigException(
          "%s is not a URL: %s at index %d.".formatted(name, e.getReason(), e.getIndex()));
    }
  }

  private static boolean isHttp(URI url) {
    return ("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
        && url.getAuthority() != null
        && isPlain(url);
  }

  private static boolean isPlain(URI url) {
    return !url.isOpaque()
        && url.getQuery() == null
        && url.getFragment() == null
        && (url.getAuthority() == null || !url.getAuthority().contains("@"));
  }
}
