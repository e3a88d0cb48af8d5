package io.frazil.broker.user;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** A password as RFC 5802 stores it, with bytes in Base64. It checks PLAIN and HTTP Basic too. */
public record ScramSecret(
    ScramMechanism mechanism, String salt, int iterations, String storedKey, String serverKey) {
  /** What Kafka's tools use, so that no user stands out. */
  static final int ITERATIONS = 4096;

  static ScramSecret ofPassword(ScramMechanism mechanism, String password, byte[] salt) {
    return ofSalted(mechanism, salted(mechanism, password, salt, ITERATIONS), salt, ITERATIONS);
  }

  static ScramSecret ofSalted(
      ScramMechanism mechanism, byte[] saltedPassword, byte[] salt, int iterations) {
    ScramCredential keys =
        formatter(mechanism).generateCredential(salt, saltedPassword, iterations);
    Base64.Encoder text = Base64.getEncoder();
    return new ScramSecret(
        mechanism,
        text.encodeToString(salt),
        iterations,
        text.encodeToString(keys.storedKey()),
        text.encodeToString(keys.serverKey()));
  }

  /** Kafka's implementation of the RFC's functions. Not thread-safe. */
  public static ScramFormatter formatter(ScramMechanism mechanism) {
    try {
      return new ScramFormatter(mechanism);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM cannot do " + mechanism.mechanismName(), e);
    }
  }

  public ScramCredential credential() {
    Base64.Decoder bytes = Base64.getDecoder();
    return new ScramCredential(
        bytes.decode(salt), bytes.decode(storedKey), bytes.decode(serverKey), iterations);
  }

  /** Takes milliseconds, on purpose. */
  public boolean matches(String password) {
    if (password.isEmpty()) {
      return false;
    }
    byte[] saltBytes = credential().salt();
    ScramSecret tried =
        ofSalted(
            mechanism, salted(mechanism, password, saltBytes, iterations), saltBytes, iterations);
    return MessageDigest.isEqual(tried.credential().storedKey(), credential().storedKey());
  }

  @Override
  public String toString() {
    return mechanism.mechanismName();
  }

  private static byte[] salted(
      ScramMechanism mechanism, String password, byte[] salt, int iterations) {
    try {
      return formatter(mechanism).saltedPassword(password, salt, iterations);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot hash a password", e);
    }
  }
}
