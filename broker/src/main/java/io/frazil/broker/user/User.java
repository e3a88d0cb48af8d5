package io.frazil.broker.user;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** A name and what proves it. */
public record User(String name, Map<ScramMechanism, ScramSecret> passwords, List<ApiKey> keys) {
  /** No colon, which HTTP Basic cannot carry, and which service accounts' names have. */
  private static final Pattern NAME = Pattern.compile("\\w[\\w.@+=,-]{0,127}");

  private static final int MIN_PASSWORD_CHARS = 8;
  private static final int MAX_PASSWORD_CHARS = 1024;

  static void checkName(String name) {
    if (!NAME.matcher(name).matches() || name.equals(KafkaPrincipal.ANONYMOUS.getName())) {
      throw new UnacceptableCredentialException(
          "A user's name has 1 to 128 ASCII letters, digits and _.@+=,- and starts with a letter, digit or _. ANONYMOUS is taken.");
    }
  }

  static void checkPassword(String password) {
    if (password.length() < MIN_PASSWORD_CHARS
        || password.length() > MAX_PASSWORD_CHARS
        || password.chars().anyMatch(Character::isISOControl)) {
      throw new UnacceptableCredentialException(
          "A password has %d to %d characters, none of them a control character."
              .formatted(MIN_PASSWORD_CHARS, MAX_PASSWORD_CHARS));
    }
  }

  static User withoutSecrets(String name) {
    return new User(name, new EnumMap<>(ScramMechanism.class), new ArrayList<>());
  }

  boolean exists() {
    return !passwords.isEmpty() || !keys.isEmpty();
  }
}
