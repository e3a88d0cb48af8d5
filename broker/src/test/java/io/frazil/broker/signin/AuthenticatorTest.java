package io.frazil.broker.signin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.frazil.broker.security.Access;
import io.frazil.broker.user.ScramSecret;
import io.frazil.broker.user.Users;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.TryLaterException;
import io.frazil.testkit.ManualClock;
import io.frazil.wal.db.Database;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The checks themselves, on a clock that the test moves. */
class AuthenticatorTest {
  private static final InetAddress HERE = InetAddress.getLoopbackAddress();
  private static final Issuer ISSUER = new Issuer();
  private static final ManualClock CLOCK = new ManualClock();

  @TempDir static Path directory;
  @AutoClose private static Database database;
  private static Users users;
  private static Authenticator authenticator;

  @BeforeAll
  static void open() throws IOException {
    database =
        Database.open("jdbc:sqlite:" + directory.resolve("users.db"), List.of(Access.MIGRATIONS));
    users = new Users(database, Optional.empty(), CLOCK, new SecureRandom());
    Path jwks = Files.writeString(directory.resolve("jwks.json"), ISSUER.jwks());
    authenticator =
        new Authenticator(
            SignInConfig.from(Issuer.trustedAt(jwks.toUri())), users, CLOCK, new SecureRandom());
  }

  @Test
  void acceptsAJwtUntilItExpires() {
    String token = ISSUER.sign(claims());

    Identity identity = authenticator.byToken(token, HERE);
    assertThat(identity.principal()).hasToString("User:" + Issuer.SUBJECT);
    assertThat(identity.expiry())
        .isBetween(CLOCK.instant().plusSeconds(3599), CLOCK.instant().plusSeconds(3600));
    CLOCK.advance(Duration.ofHours(1));
    assertRefused(token, "expired at");
  }

  @Test
  void refusesWrongClaims() {
    assertRefused(ISSUER.sign(claims().issuer("https://another.test")), "its issuer");
    assertRefused(ISSUER.sign(claims().issuer(null)), "its issuer");
    assertRefused(ISSUER.sign(claims().audience("another")), "its audience");
    assertRefused(ISSUER.sign(claims().audience((String) null)), "its audience");
    assertRefused(ISSUER.sign(claims().expirationTime(null)), "no expiry");
    assertRefused(ISSUER.sign(Issuer.claims(CLOCK.instant().plusSeconds(60))), "not valid before");
    assertRefused(ISSUER.sign(claims().subject(null)), "no text claim named sub");
    assertRefused(ISSUER.sign(claims().subject("ANONYMOUS")), "Nobody can sign in");
  }

  @Test
  void refusesWhatTheIssuerDidNotSign() throws Exception {
    var byPublicKey =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.HS256).keyID(ISSUER.key.getKeyID()).build(),
            claims().build());
    byPublicKey.sign(new MACSigner(ISSUER.key.toPublicKey().getEncoded()));
    String[] genuine = ISSUER.sign(claims()).split("\\.", -1);
    String[] changed = ISSUER.sign(claims().subject("admin")).split("\\.", -1);

    assertRefused(new PlainJWT(claims().build()).serialize(), "not a signed JWT");
    assertRefused("bnVsbA.e30.e30", "not a signed JWT");
    assertRefused(byPublicKey.serialize(), "RSA or EC signature");
    assertRefused(String.join(".", genuine[0], changed[1], genuine[2]), "RSA or EC signature");
  }

  @Test
  void ourOwnTokensExpire() {
    String token = authenticator.issueToken("trino", users.addWithKey("trino"), HERE);

    assertThat(authenticator.byToken(token, HERE).principal()).hasToString("User:trino");
    CLOCK.advance(Authenticator.TOKEN_LIFETIME);
    assertRefused(token, "has expired");
    assertThatThrownBy(() -> authenticator.renewToken(token, HERE)).hasMessageContaining("expired");
  }

  @Test
  void pacesWrongPasswordsWhetherOrNotTheUserExists() {
    users.addWithPassword("known", "the password");
    for (String name : List.of("known", "unknown")) {
      for (int i = 0; i < Guesses.BURST; i++) {
        assertThatThrownBy(() -> authenticator.byName(name, "", HERE))
            .isInstanceOf(SaslAuthenticationException.class);
      }
      assertThatThrownBy(() -> authenticator.byName(name, "the password", HERE))
          .isInstanceOf(TryLaterException.class);
    }

    assertThat(authenticator.byName("known", users.addKey("known"), HERE).principal())
        .hasToString("User:known");
    CLOCK.advance(Duration.ofSeconds(1));
    assertThat(authenticator.byName("known", "the password", HERE).principal())
        .hasToString("User:known");
  }

  @Test
  void anUnknownUsersSaltLooksRealAndIsTheSameOnEveryBroker() {
    users.addWithPassword("real", "the password");
    var onAnother = new Users(database, Optional.empty(), CLOCK, new SecureRandom());

    for (String name : List.of("real", "ghost")) {
      ScramSecret shown = users.passwordOrDecoy(name, ScramMechanism.SCRAM_SHA_256);
      assertThat(new String(shown.credential().salt(), UTF_8)).matches("[0-9a-z]{18,26}");
      assertThat(shown.iterations()).isEqualTo(4096);
      assertThat(onAnother.passwordOrDecoy(name, ScramMechanism.SCRAM_SHA_256)).isEqualTo(shown);
    }
  }

  private static JWTClaimsSet.Builder claims() {
    return Issuer.claims(CLOCK.instant());
  }

  private static void assertRefused(String token, String why) {
    assertThatThrownBy(() -> authenticator.byToken(token, HERE))
        .isInstanceOf(SaslAuthenticationException.class)
        .hasMessageContaining(why);
  }
}
