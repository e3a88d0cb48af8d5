package io.frazil.broker.signin;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import com.nimbusds.jwt.EncryptedJWT;
import com.nimbusds.jwt.JWTClaimsSet;
import io.frazil.broker.user.ClusterSecret;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.errors.SaslAuthenticationException;

/**
 * The short-lived tokens that Iceberg clients trade their credential for. A token is that
 * credential, encrypted, and is checked like it on each use. So it works on every broker, dies with
 * the credential, and cannot be forged from a copy of the database.
 */
final class AccessTokens {
  static final String PREFIX = "frzt1.";
  static final Duration LIFETIME = Duration.ofHours(1);

  private static final String SECRET = "secret";

  record Credential(String name, Password secret) {}

  private final byte[] key;
  private final Clock clock;

  AccessTokens(ClusterSecret secret, Clock clock) {
    key = secret.derive("access tokens");
    this.clock = clock;
  }

  String seal(Credential credential) {
    var claims =
        new JWTClaimsSet.Builder()
            .subject(credential.name())
            .claim(SECRET, credential.secret().value())
            .expirationTime(Date.from(clock.instant().plus(LIFETIME)))
            .build();
    var token = new EncryptedJWT(new JWEHeader(JWEAlgorithm.DIR, EncryptionMethod.A256GCM), claims);
    try {
      token.encrypt(new DirectEncrypter(key));
    } catch (JOSEException e) {
      throw new IllegalStateException("Cannot encrypt a token", e);
    }
    return PREFIX + token.serialize();
  }

  Credential open(String text) {
    Credential credential;
    Instant expiry;
    try {
      EncryptedJWT token = EncryptedJWT.parse(text.substring(PREFIX.length()));
      token.decrypt(new DirectDecrypter(key));
      JWTClaimsSet claims = token.getJWTClaimsSet();
      credential = new Credential(claims.getSubject(), new Password(claims.getStringClaim(SECRET)));
      expiry = claims.getExpirationTime().toInstant();
    } catch (ParseException | JOSEException | RuntimeException e) {
      // Nimbus meets some malformed headers with unchecked exceptions.
      throw new SaslAuthenticationException("The token is not one of this cluster's.", e);
    }
    if (!clock.instant().isBefore(expiry)) {
      throw new SaslAuthenticationException("The token has expired.");
    }
    return credential;
  }
}
