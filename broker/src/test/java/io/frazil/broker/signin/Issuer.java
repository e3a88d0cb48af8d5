package io.frazil.broker.signin;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Signs tokens in the form of Kubernetes' service-account tokens. */
final class Issuer {
  static final String NAME = "https://issuer.test";
  static final String SUBJECT = "system:serviceaccount:shop:orders";

  final RSAKey key;

  Issuer() {
    try {
      key = new RSAKeyGenerator(2048).keyIDFromThumbprint(true).generate();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  static Map<String, String> trustedAt(URI jwks) {
    return new HashMap<>(
        Map.of(
            "sasl.oauthbearer.jwks.endpoint.url",
            jwks.toString(),
            "sasl.oauthbearer.expected.issuer",
            NAME,
            "sasl.oauthbearer.expected.audience",
            "frazil,kafka",
            "sasl.oauthbearer.clock.skew.seconds",
            "0"));
  }

  static JWTClaimsSet.Builder claims(Instant now) {
    return new JWTClaimsSet.Builder()
        .issuer(NAME)
        .subject(SUBJECT)
        .audience(List.of("other", "frazil"))
        .issueTime(Date.from(now))
        .notBeforeTime(Date.from(now))
        .expirationTime(Date.from(now.plus(Duration.ofHours(1))));
  }

  String jwks() {
    return new JWKSet(key).toString();
  }

  String sign(JWTClaimsSet.Builder claims) {
    var token =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(),
            claims.build());
    try {
      token.sign(new RSASSASigner(key));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }
}
