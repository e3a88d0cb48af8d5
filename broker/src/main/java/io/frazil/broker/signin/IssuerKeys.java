package io.frazil.broker.signin;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetUnavailableException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import io.frazil.protocol.tls.Pem;
import io.frazil.protocol.tls.SmallFiles;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the issuer's JWKS: on first use, when it is old, and when a token names an unknown key.
 */
public final class IssuerKeys implements JWKSetSource<SecurityContext> {
  private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
  private static final int TIMEOUT_MILLIS = 3000;
  private static final int MAX_BYTES = 1 << 20;

  /** Nimbus allows two fetches in this time. */
  private static final Duration RATE_WINDOW = Duration.ofSeconds(2);

  /** How long the last keys serve while the issuer is down. */
  private static final Duration OUTAGE = Duration.ofDays(1);

  private final JwtConfig config;

  private IssuerKeys(JwtConfig config) {
    this.config = config;
  }

  static JWKSource<SecurityContext> source(JwtConfig config) {
    return JWKSourceBuilder.create(new IssuerKeys(config))
        .cache(config.refresh().toMillis(), 2L * TIMEOUT_MILLIS)
        .refreshAheadCache(false)
        .rateLimited(RATE_WINDOW.toMillis())
        .outageTolerant(config.refresh().plus(OUTAGE).toMillis())
        .build();
  }

  /** Fetches the keys once, and says how many there are. */
  public static int count(JwtConfig config) throws IOException, ParseException {
    return new IssuerKeys(config).fetch().size();
  }

  private JWKSet fetch() throws IOException, ParseException {
    return JWKSet.parse(retriever().retrieveResource(config.jwks().toURL()).getContent());
  }

  @Override
  public JWKSet getJWKSet(JWKSetCacheRefreshEvaluator stale, long now, SecurityContext context)
      throws JWKSetUnavailableException {
    try {
      return fetch();
    } catch (IOException | ParseException | ConfigException e) {
      LOG.warn("Cannot get the keys at {}: {}", JwtConfig.JWKS_URL, e.toString());
      throw new JWKSetUnavailableException("Cannot get the issuer's keys", e);
    }
  }

  @Override
  public void close() {
    // Nothing stays open between fetches.
  }

  /** Made for each fetch, since Kubernetes replaces both files while a pod runs. */
  private DefaultResourceRetriever retriever() {
    var retriever =
        new DefaultResourceRetriever(
            TIMEOUT_MILLIS,
            TIMEOUT_MILLIS,
            MAX_BYTES,
            true,
            config.caFile().map(file -> Pem.trusting(file).getSocketFactory()).orElse(null));
    config
        .tokenFile()
        .ifPresent(
            file ->
                retriever.setHeaders(
                    Map.of("Authorization", List.of("Bearer " + SmallFiles.secret(file)))));
    return retriever;
  }
}
