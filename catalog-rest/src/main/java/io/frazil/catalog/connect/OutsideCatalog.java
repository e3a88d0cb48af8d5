package io.frazil.catalog.connect;

import io.frazil.catalog.files.TableFileIO;
import io.frazil.catalog.profile.Profile;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** Iceberg's REST client, with defaults that suit a writer that runs for months. */
public final class OutsideCatalog {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          CatalogProperties.FILE_IO_IMPL,
          TableFileIO.class.getName(),
          "rest.client.connection-timeout-ms",
          "10000",
          "rest.client.socket-timeout-ms",
          "30000",
          // The compactor retries by itself, and meanwhile says why the table is stuck.
          "rest.client.max-retries",
          "1",
          "rest-metrics-reporting-enabled",
          "false");

  private OutsideCatalog() {}

  /**
   * Signs in and fetches the catalog's configuration, and so throws if it cannot be reached.
   *
   * @param whenSignedOut asks for a new connection: Iceberg stops renewing a token for good once a
   *     renewal has failed
   */
  public static RESTCatalog connect(
      Map<String, String> properties, Profile profile, Runnable whenSignedOut) {
    var merged = new HashMap<>(DEFAULTS);
    // A catalog may tell its clients to use S3FileIO directly.
    merged.putAll(TableFileIO.S3_DEFAULTS);
    merged.putAll(properties);
    var catalog =
        new RESTCatalog(config -> new ProfiledClient(httpClient(config), profile, whenSignedOut));
    catalog.initialize("frazil", merged);
    return catalog;
  }

  private static HTTPClient httpClient(Map<String, String> config) {
    return HTTPClient.builder(config)
        .uri(config.get(CatalogProperties.URI))
        .withHeaders(RESTUtil.configHeaders(config))
        .build();
  }
}
