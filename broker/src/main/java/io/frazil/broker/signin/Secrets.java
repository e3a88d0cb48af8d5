package io.frazil.broker.signin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.frazil.broker.user.ApiKey;
import io.frazil.broker.user.ScramSecret;
import io.frazil.broker.user.Users;
import io.frazil.protocol.signin.Identity;
import java.net.InetAddress;
import java.time.Clock;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * Checks passwords and API keys. A wrong name takes as long as a wrong password, and says the same.
 */
final class Secrets {
  private static final int MAX_REMEMBERED = 10_000;

  private final Users users;
  private final Guesses guesses;

  /** HTTP clients send their password with every request. The keys are keyed hashes. */
  private final Cache<String, Identity> verified =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED).executor(Runnable::run).build();

  Secrets(Users users, Clock clock) {
    this.users = users;
    guesses = new Guesses(clock);
  }

  Identity byKey(String key) {
    return users
        .findKey(key)
        .map(this::identity)
        .orElseThrow(
            () -> new SaslAuthenticationException("The API key is wrong, or has been removed."));
  }

  /** {@code secret} is the user's password or one of its keys. */
  Identity byName(String name, String secret, InetAddress client) {
    return users
        .findKey(secret)
        .filter(key -> key.user().equals(name))
        .map(this::identity)
        .orElseGet(() -> guess(name, client, () -> byPassword(name, secret)));
  }

  /** For a client that proves that it knows {@code password} without sending it. */
  Identity byProof(String name, ScramSecret password, InetAddress client, BooleanSupplier proof) {
    return guess(
        name,
        client,
        () ->
            proof.getAsBoolean() && users.stillHas(name, password)
                ? Optional.of(identity(name, password))
                : Optional.empty());
  }

  private Identity guess(String name, InetAddress client, Supplier<Optional<Identity>> check) {
    return guesses
        .attempt(client, name, check)
        .orElseThrow(
            () -> new SaslAuthenticationException("The user name or its secret is wrong."));
  }

  private Optional<Identity> byPassword(String name, String password) {
    String pair =
        HexFormat.of()
            .formatHex(
                users.clusterSecret().derive("verified " + name.length() + " " + name + password));
    Identity remembered = verified.getIfPresent(pair);
    if (remembered != null && !remembered.revoked().getAsBoolean()) {
      return Optional.of(remembered);
    }
    for (ScramMechanism mechanism : ScramMechanism.values()) {
      ScramSecret stored = users.passwordOrDecoy(name, mechanism);
      if (stored.matches(password)) {
        Identity identity = identity(name, stored);
        verified.put(pair, identity);
        return Optional.of(identity);
      }
    }
    return Optional.empty();
  }

  private Identity identity(String name, ScramSecret password) {
    return Identity.revocable(name, () -> !users.stillHas(name, password));
  }

  private Identity identity(ApiKey key) {
    return Identity.revocable(key.user(), () -> !users.stillHas(key));
  }
}
