package io.frazil.wal.store;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;

/**
 * Where records and the built-in catalog's tables are stored.
 *
 * @param url {@code file:///dir} or {@code s3://bucket/prefix}
 * @param s3Endpoint an S3-compatible server to use instead of AWS
 * @param s3Region empty to leave it to the AWS SDK
 * @param kmsKey empty to leave encryption to the bucket's default
 */
public record StoreConfig(
    URI url, Optional<URI> s3Endpoint, Optional<String> s3Region, Optional<String> kmsKey) {
  public static final String URL = "storage.url";
  public static final String S3_ENDPOINT = "storage.s3.endpoint";
  public static final String S3_REGION = "storage.s3.region";
  public static final String KMS_KEY = "storage.s3.kms.key";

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
    if (!s3Region.orElse("none").matches("[\\w-]+")) {
      throw new ConfigException(S3_REGION + " must be a region's name, such as eu-west-1.");
    }
    if (!kmsKey.orElse("none").matches("[\\w:/-]+")) {
      throw new ConfigException(KMS_KEY + " must be the ARN, id or alias of a KMS key.");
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
                + " Credentials come from the AWS SDK's usual sources.")
        .define(
            S3_REGION,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The bucket's region. By default `AWS_REGION` or the AWS profile's, and then the"
                + " instance's, or `us-east-1` with `storage.s3.endpoint`.")
        .define(
            KMS_KEY,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "The ARN of a KMS key with which S3 encrypts the log and table files (SSE-KMS). By"
                + " default the bucket's own encryption applies.");
  }

  public static StoreConfig from(Map<String, String> settings, Path dataDir) {
    Map<String, Object> values = definition().parse(settings);
    Optional<URI> endpoint = uri(values, S3_ENDPOINT);
    return new StoreConfig(
        uri(values, URL).orElseGet(() -> dataDir.resolve("storage").toUri().normalize()),
        endpoint,
        text(values, S3_REGION).or(() -> endpoint.map(unused -> regionOfCompatibleStore())),
        text(values, KMS_KEY));
  }

  /** Most such stores have no regions, and expect requests to be signed for this one. */
  private static String regionOfCompatibleStore() {
    return new AwsRegionProviderChain(
            new SystemSettingsRegionProvider(),
            new AwsProfileRegionProvider(),
            () -> Region.US_EAST_1)
        .getRegion()
        .id();
  }

  /** Storage in a local directory. */
  public static StoreConfig directory(Path directory) {
    return new StoreConfig(directory.toUri(), Optional.empty(), Optional.empty(), Optional.empty());
  }

  public boolean isS3() {
    return "s3".equals(url.getScheme());
  }

  /** Whether the bucket is one of S3 Express, which the AWS SDK also tells by its name. */
  public boolean isDirectoryBucket() {
    return isS3() && url.getAuthority().endsWith("--x-s3");
  }

  private static Optional<String> text(Map<String, Object> values, String name) {
    return Optional.ofNullable((String) values.get(name)).filter(text -> !text.isEmpty());
  }

  private static Optional<URI> uri(Map<String, Object> values, String name) {
    return text(values, name).map(text -> parse(name, text));
  }

  private static URI parse(String name, String text) {
    try {
      return new URI(text.replace(" ", "%20"));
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
