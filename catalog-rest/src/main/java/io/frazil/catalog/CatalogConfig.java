package io.frazil.catalog;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/**
 * Which catalog to use, and how to reach its files.
 *
 * @param properties Iceberg's catalog properties, which may hold secrets
 */
public record CatalogConfig(Map<String, String> properties) {
  /** Every setting under this prefix is passed to Iceberg without it. */
  public static final String PREFIX = "catalog.";

  public static final String URI = PREFIX + CatalogProperties.URI;
  public static final String WAREHOUSE = PREFIX + CatalogProperties.WAREHOUSE_LOCATION;

  private static final Pattern HTTP_URL = Pattern.compile("https?://[^\\s/@?]+(/[^\\s?]*)?");

  public CatalogConfig {
    properties = Map.copyOf(properties);
  }

  public static ConfigDef definition() {
    return new ConfigDef()
        .define(
            URI,
            ConfigDef.Type.STRING,
            null,
            HIGH,
            "The URL of an Iceberg REST catalog. Without it, tables go to the built-in catalog and"
                + " their files under `storage.url`/tables.")
        .define(
            WAREHOUSE,
            ConfigDef.Type.STRING,
            null,
            HIGH,
            "The warehouse to ask the catalog at `catalog.uri` for.");
  }

  /**
   * Reads the catalog settings, given where the broker keeps its log.
   *
   * @param storageUrl {@code file:///dir}, not percent-encoded, or {@code s3://bucket/prefix}
   * @param s3Endpoint the S3-compatible store that the broker uses, if it is not Amazon's
   */
  public static CatalogConfig from(
      Map<String, String> settings, String storageUrl, Optional<String> s3Endpoint) {
    var properties = new HashMap<>(PropertyUtil.propertiesWithPrefix(settings, PREFIX));
    String uri = properties.get(CatalogProperties.URI);
    if (uri == null) {
      refuseSettingsOfOutsideCatalog(settings);
      properties.put(
          CatalogProperties.WAREHOUSE_LOCATION,
          LocationUtil.stripTrailingSlash(storageUrl) + "/tables");
    } else if (!HTTP_URL.matcher(uri).matches()) {
      throw new ConfigException(
          URI + " must be an http:// or https:// URL with no credentials or query in it.");
    }
    s3Endpoint.ifPresent(
        endpoint -> {
          properties.putIfAbsent("s3.endpoint", endpoint);
          properties.putIfAbsent("s3.path-style-access", "true");
        });
    return new CatalogConfig(properties);
  }

  /** The address of the outside catalog; empty for the built-in one. */
  public Optional<String> uri() {
    return Optional.ofNullable(properties.get(CatalogProperties.URI));
  }

  @Override
  public String toString() {
    return "CatalogConfig" + properties.keySet();
  }

  /** Without this, a misspelt {@code catalog.uri} would send tables to the built-in catalog. */
  private static void refuseSettingsOfOutsideCatalog(Map<String, String> settings) {
    var alsoBuiltIn =
        Pattern.compile("catalog\\.(s3|client|http-client|table-default|table-override)\\..+");
    for (String key : settings.keySet()) {
      if (key.startsWith(PREFIX) && !alsoBuiltIn.matcher(key).matches()) {
        throw new ConfigException(
            "%s means nothing to the built-in catalog. Set %s, or remove it.".formatted(key, URI));
      }
    }
  }
}
