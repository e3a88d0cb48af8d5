package io.frazil.broker.signin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.frazil.protocol.signin.Identity;
import io.frazil.protocol.signin.TryLaterException;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Limits wrong passwords to one a second, after a burst, for each pair of address and user name. So
 * neither a stranger nor a misconfigured neighbour behind the same proxy locks anyone else out.
 */
final class Guesses {
  static final int BURST = 20;

  private static final Duration COST = Duration.ofSeconds(1);
  private static final int MAX_TRACKED = 20_000;

  private record Source(InetAddress client, int nameHash) {}

  private final Clock clock;
  private final Cache<Source, Instant> paidOffAt =
      Caffeine.newBuilder().maximumSize(MAX_TRACKED).executor(Runnable::run).build();

  Guesses(Clock clock) {
    this.clock = clock;
  }

  /** Runs {@code check}, which is empty for a wrong password, unless too many were wrong. */
  Optional<Identity> attempt(InetAddress client, String name, Supplier<Optional<Identity>> check) {
    var source = new Source(client, name.hashCode());
    Instant now = clock.instant();
    Instant debt = paidOffAt.getIfPresent(source);
    if (debt != null && debt.isAfter(now.plus(COST.multipliedBy(BURST - 1)))) {
      throw new TryLaterException(
          "Too many wrong passwords came from this address. Try again in a second.");
    }
    Optional<Identity> identity = check.get();
    if (identity.isEmpty()) {
      paidOffAt
          .asMap()
          .merge(
              source, now.plus(COST), (owed, fresh) -> owed.isAfter(now) ? owed.plus(COST) : fresh);
    }
    return identity;
  }
}
