package io.frazil.broker.check;

import io.frazil.broker.check.Finding.Verdict;
import io.frazil.broker.signin.IssuerKeys;
import io.frazil.broker.signin.JwtConfig;
import io.frazil.protocol.tls.TlsConfig;
import io.frazil.protocol.tls.TlsKeys;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Loads the broker's certificate, and the keys of the issuer whose tokens it accepts. */
record KeyChecks(Checklist list, Clock clock) {
  private static final Duration SOON = Duration.ofDays(7);

  void tls(TlsConfig config) {
    list.obtain(
            "tls",
            Needs.settings("ssl.*"),
            () -> expiry(config),
            expiry -> "The key fits the certificate, which is valid until " + expiry + ".")
        .filter(expiry -> expiry.isBefore(clock.instant().plus(SOON)))
        .ifPresent(
            unused -> list.report(Verdict.WARN, "tls", "The certificate expires within a week."));
  }

  private Instant expiry(TlsConfig config) {
    Instant expiry =
        new TlsKeys(config, Optional.empty(), clock, new SimpleMeterRegistry()).expiry();
    if (expiry.isBefore(clock.instant())) {
      throw new Problem(
          "The certificate expired at %s. Renew the one that %s names."
              .formatted(expiry, TlsConfig.CHAIN_FILE));
    }
    return expiry;
  }

  void issuer(JwtConfig config) {
    list.require(
        "jwks",
        Needs.settings("sasl.oauthbearer.jwks.endpoint.*"),
        () -> {
          int keys = IssuerKeys.count(config);
          if (keys == 0) {
            throw new Problem(JwtConfig.JWKS_URL + " has no keys, so no token would be accepted.");
          }
          return "Keys of the issuer: %d.".formatted(keys);
        });
  }
}
