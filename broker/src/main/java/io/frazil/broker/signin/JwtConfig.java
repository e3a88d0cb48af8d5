package io.frazil.broker.signin;

import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;

/**
 * The issuer whose tokens are trusted.
 *
 * @param caFile trusted for the JWKS endpoint in place of the JVM's authorities
 * @param tokenFile holds a bearer token for the JWKS endpoint
 */
public record JwtConfig(
    URI jwks,
    String issuer,
    List<String> audiences,
    String nameClaim,
    Duration clockSkew,
    Duration refresh,
    Optional<Path> caFile,
    Optional<Path> tokenFile) {
  public static final String JWKS_URL = "sasl.oauthbearer.jwks.endpoint.url";

  private static final String ISSUER = "sasl.oauthbearer.expected.issuer";
  private static final String AUDIENCE = "sasl.oauthbearer.expected.audience";
  private static final String NAME_CLAIM = "sasl.oauthbearer.sub.claim.name";
  private static final String CLOCK_SKEW = "sasl.oauthbearer.clock.skew.seconds";
  private static final String REFRESH = "sasl.oauthbearer.jwks.endpoint.refresh.ms";
  private static final String CA_FILE = "sasl.oauthbearer.jwks.endpoint.ca.location";
  private static final String TOKEN_FILE = "sasl.oauthbearer.jwks.endpoint.token.location";

  static ConfigDef definition() {
    return new ConfigDef()
        .define(
            JWKS_URL,
            ConfigDef.Type.STRING,
            null,
            MEDIUM,
            "The `https:` or `file:` URL of the keys of an issuer whose JWTs are accepted.")
        .define(
            ISSUER, ConfigDef.Type.STRING, null, MEDIUM, "The `iss` claim that a JWT must have.")
        .define(
            AUDIENCE,
            ConfigDef.Type.LIST,
            "",
            MEDIUM,
            "A JWT's `aud` claim must hold one of these.")
        .define(NAME_CLAIM, ConfigDef.Type.STRING, "sub", LOW, "The claim that names a JWT's user.")
        .define(
            CLOCK_SKEW,
            ConfigDef.Type.INT,
            30,
            Range.between(0, 3600),
            LOW,
            "How far the issuer's clock may differ from the broker's.")
        .define(
            REFRESH,
            ConfigDef.Type.LONG,
            Duration.ofHours(1).toMillis(),
            Range.between(10_000, Duration.ofDays(7).toMillis()),
            LOW,
            "How long the issuer's keys are cached. A token with an unknown key has them fetched sooner.")
        .define(
            CA_FILE,
            ConfigDef.Type.STRING,
            null,
            LOW,
            "A PEM file of the authorities to trust for the JWKS URL, in place of the JVM's.")
        .define(
            TOKEN_FILE,
            ConfigDef.Type.STRING,
            null,
            LOW,
            "A file with a bearer token for the JWKS URL, read again for each fetch.");
  }

  static Optional<JwtConfig> from(AbstractConfig config) {
    String url = config.getString(JWKS_URL);
    String issuer = config.getString(ISSUER);
    List<String> audiences = config.getList(AUDIENCE);
    if (url == null && issuer == null && audiences.isEmpty()) {
      return Optional.empty();
    }
    if (url == null || issuer == null || audiences.isEmpty()) {
      throw new ConfigException(
          "Set all of %s, %s and %s, or a token meant for another service would be accepted."
              .formatted(JWKS_URL, ISSUER, AUDIENCE));
    }
    return Optional.of(
        new JwtConfig(
            parseUrl(url),
            issuer,
            audiences,
            config.getString(NAME_CLAIM),
            Duration.ofSeconds(config.getInt(CLOCK_SKEW)),
            Duration.ofMillis(config.getLong(REFRESH)),
            Optional.ofNullable(config.getString(CA_FILE)).map(Path::of),
            Optional.ofNullable(config.getString(TOKEN_FILE)).map(Path::of)));
  }

  private static URI parseUrl(String text) {
    try {
      URI url = URI.create(text);
      if (text.matches("https?://.*")
          ? url.getHost() != null
          : text.matches("file:(///|/)[^/].*")) {
        return url;
      }
    } catch (IllegalArgumentException e) {
      throw new ConfigException(JWKS_URL, text, e.getMessage());
    }
    throw new ConfigException(JWKS_URL, text, "Give https://host/path or file:///path.");
  }
}
