package io.frazil.broker.signin;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.frazil.broker.signin.AccessTokens.Credential;
import io.frazil.broker.user.ApiKey;
import io.frazil.broker.user.Users;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.SaslExchange;
import io.frazil.protocol.signin.SaslExchange.Step;
import io.frazil.protocol.signin.SaslMechanisms;
import io.frazil.wal.thread.BackgroundThreads;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * Turns secrets into identities. Its checks may block, and fail with Kafka's {@link
 * AuthenticationException}, whose words the caller may see, or with {@link TryLaterException}.
 */
public final class Authenticator {
  public static final Duration TOKEN_LIFETIME = AccessTokens.LIFETIME;

  private static final int THREADS = 2;

  private final SignInConfig config;
  private final Users users;
  private final Secrets secrets;
  private final AccessTokens accessTokens;
  private final Optional<Jwts> jwts;
  private final SecureRandom random;

  public Authenticator(SignInConfig config, Users users, Clock clock, SecureRandom random) {
    this.config = config;
    this.users = users;
    this.random = random;
    secrets = new Secrets(users, clock);
    accessTokens = new AccessTokens(users.clusterSecret(), clock);
    jwts = config.jwt().map(trusted -> new Jwts(trusted, clock));
  }

  /** {@code secret} is the user's password or one of its API keys. */
  public Identity byName(String name, String secret, InetAddress client) {
    return secrets.byName(name, secret, client);
  }

  /** {@code token} is an API key, a token from {@link #issueToken}, or an outside issuer's JWT. */
  public Identity byToken(String token, InetAddress client) {
    return credentialIn(token)
        .map(held -> byName(held.name(), held.secret().value(), client))
        .orElseGet(() -> byJwt(token));
  }

  /** Trades a password or an API key for a token that lasts {@link #TOKEN_LIFETIME}. */
  public String issueToken(String name, String secret, InetAddress client) {
    Identity checked = byName(name, secret, client);
    return accessTokens.seal(new Credential(checked.principal().getName(), new Password(secret)));
  }

  /** Trades an API key or an unexpired token of ours for a fresh token. */
  public String renewToken(String token, InetAddress client) {
    Credential held =
        credentialIn(token)
            .orElseThrow(
                () ->
                    new SaslAuthenticationException(
                        "Only an API key or a token of this cluster can be traded for a token."));
    return issueToken(held.name(), held.secret().value(), client);
  }

  /** The enabled mechanisms. A slow issuer of tokens holds up no client with a password. */
  public SaslMechanisms sasl(BackgroundThreads threads) {
    Executor hashing = threads.pool("passwords", THREADS);
    Executor verifying = threads.pool("tokens", THREADS);
    var all = new HashMap<String, Function<InetAddress, SaslExchange>>();
    all.put(
        Mechanisms.PLAIN,
        client -> on(hashing, message -> Mechanisms.plain(message, secrets, client)));
    all.put(
        Mechanisms.OAUTHBEARER,
        client -> on(verifying, message -> Mechanisms.oauthBearer(message, this::byJwt)));
    for (ScramMechanism scram : ScramMechanism.values()) {
      all.put(
          scram.mechanismName(),
          client -> on(hashing, new Scram(scram, users, secrets, client, random)::respond));
    }
    all.keySet().retainAll(config.mechanisms());
    return new SaslMechanisms(all);
  }

  private static SaslExchange on(Executor executor, Function<byte[], Step> mechanism) {
    return message -> supplyAsync(() -> mechanism.apply(message), executor);
  }

  private Optional<Credential> credentialIn(String token) {
    if (token.startsWith(AccessTokens.PREFIX)) {
      return Optional.of(accessTokens.open(token));
    }
    return ApiKey.idOf(token)
        .map(id -> new Credential(secrets.byKey(token).principal().getName(), new Password(token)));
  }

  private Identity byJwt(String token) {
    return jwts.orElseThrow(
            () ->
                new SaslAuthenticationException(
                    "The token is no API key, and this broker trusts no issuer of tokens."))
        .verify(token)
        .otherThan(config.administratorPrincipal());
  }
}
