package io.frazil.broker.signin;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.TryLaterException;
import java.text.ParseException;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.Set;
import org.apache.kafka.common.errors.SaslAuthenticationException;

/** Verifies the JWTs of the one trusted issuer. */
final class Jwts {
  /** Only those with a public key, so that a published key can never serve as a shared secret. */
  private static final Set<JWSAlgorithm> ALGORITHMS =
      Set.of(
          JWSAlgorithm.RS256,
          JWSAlgorithm.RS384,
          JWSAlgorithm.RS512,
          JWSAlgorithm.PS256,
          JWSAlgorithm.PS384,
          JWSAlgorithm.PS512,
          JWSAlgorithm.ES256,
          JWSAlgorithm.ES384,
          JWSAlgorithm.ES512);

  private final JwtConfig config;
  private final Clock clock;
  private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();

  Jwts(JwtConfig config, Clock clock) {
    this.config = config;
    this.clock = clock;
    processor.setJWSKeySelector(
        new JWSVerificationKeySelector<>(ALGORITHMS, IssuerKeys.source(config)));
    processor.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    processor.setJWTClaimsSetVerifier((claims, context) -> check(claims));
  }

  Identity verify(String token) {
    try {
      JWTClaimsSet claims = processor.process(parse(token), null);
      if (!(claims.getClaim(config.nameClaim()) instanceof String name)) {
        throw new BadJWTException("it has no text claim named " + config.nameClaim());
      }
      return Identity.expiring(name, end(claims));

    } catch (BadJWTException e) {
      throw refused(String.valueOf(e.getMessage()), e);
    } catch (RateLimitReachedException e) {
      throw new TryLaterException(
          "The token's key is unknown, and the issuer was asked a moment ago.");
    } catch (KeySourceException e) {
      throw new TryLaterException("The broker cannot get the issuer's keys. Its log says why.");
    } catch (BadJOSEException | JOSEException e) {
      throw refused("it is no access token with an RSA or EC signature by a key of the issuer", e);
    }
  }

  private static SignedJWT parse(String token) {
    try {
      return SignedJWT.parse(token);
    } catch (ParseException | RuntimeException e) {
      // Nimbus meets some malformed headers with unchecked exceptions.
      throw refused("it is not a signed JWT", e);
    }
  }

  private void check(JWTClaimsSet claims) throws BadJWTException {
    Instant now = clock.instant();
    if (!config.issuer().equals(claims.getIssuer())) {
      throw new BadJWTException(
          "its issuer, %s, is not the expected one".formatted(claims.getIssuer()));
    }
    if (Collections.disjoint(claims.getAudience(), config.audiences())) {
      throw new BadJWTException(
          "its audience, %s, is not the expected one".formatted(claims.getAudience()));
    }
    if (claims.getExpirationTime() == null) {
      throw new BadJWTException("it has no expiry");
    }
    if (!now.isBefore(end(claims))) {
      throw new BadJWTException("it expired at " + claims.getExpirationTime().toInstant());
    }
    if (claims.getNotBeforeTime() != null
        && now.plus(config.clockSkew()).isBefore(claims.getNotBeforeTime().toInstant())) {
      throw new BadJWTException("it is not valid before " + claims.getNotBeforeTime().toInstant());
    }
  }

  private Instant end(JWTClaimsSet claims) {
    return claims.getExpirationTime().toInstant().plus(config.clockSkew());
  }

  private static SaslAuthenticationException refused(String why, Exception cause) {
    return new SaslAuthenticationException("The token is refused: " + why + ".", cause);
  }
}
