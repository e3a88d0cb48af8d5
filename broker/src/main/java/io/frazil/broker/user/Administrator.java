package io.frazil.broker.user;

import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * The user that a broker's settings name. It is never stored, so replicas do not race to make it,
 * and whoever controls the settings can always get back in.
 */
public record Administrator(String name, Password password) {
  /** Throws Kafka's {@link UnacceptableCredentialException} for a bad name or password. */
  public Administrator {
    User.checkName(name);
    User.checkPassword(password.value());
  }

  public KafkaPrincipal principal() {
    return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, name);
  }

  User asUser(ClusterSecret secret) {
    User user = User.withoutSecrets(name);
    for (ScramMechanism mechanism : ScramMechanism.values()) {
      user.passwords()
          .put(
              mechanism,
              ScramSecret.ofPassword(mechanism, password.value(), secret.saltFor(name, mechanism)));
    }
    return user;
  }
}
