package io.frazil.protocol.signin;

import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * Who a client has proved to be.
 *
 * @param expiry {@link Instant#MAX} if the proof does not expire
 * @param revoked whether the secret has been removed since; asked every second, and must not block
 */
public record Identity(KafkaPrincipal principal, Instant expiry, BooleanSupplier revoked) {
  public static final Identity ANONYMOUS =
      new Identity(KafkaPrincipal.ANONYMOUS, Instant.MAX, () -> false);

  /** One that lasts until its secret is removed. */
  public static Identity revocable(String name, BooleanSupplier revoked) {
    return new Identity(user(name), Instant.MAX, revoked);
  }

  /** One that a token or a certificate vouches for. */
  public static Identity expiring(String name, Instant expiry) {
    return new Identity(user(name), expiry, () -> false);
  }

  /** The administrator has every right without a grant, so no outside authority may name it. */
  public Identity otherThan(Optional<KafkaPrincipal> administrator) {
    if (administrator.filter(principal::equals).isPresent()) {
      throw new SaslAuthenticationException(
          "%s is the broker's administrator, and signs in only with its password."
              .formatted(principal));
    }
    return this;
  }

  private static KafkaPrincipal user(String name) {
    if (name.isEmpty() || name.equals("*") || name.equals(KafkaPrincipal.ANONYMOUS.getName())) {
      throw new SaslAuthenticationException("Nobody can sign in under the name '" + name + "'.");
    }
    return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, name);
  }
}
