package io.frazil.broker.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.util.Base64;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Random bytes that all brokers share. Alone, they let nobody sign in. */
public final class ClusterSecret {
  private static final int SALT_BITS = 130;

  private final byte[] secret;

  ClusterSecret(String text) {
    secret = text.getBytes(UTF_8);
  }

  /** 32 bytes that depend on the secret and on {@code purpose}, and reveal neither. */
  public byte[] derive(String purpose) {
    try {
      return ScramSecret.formatter(ScramMechanism.SCRAM_SHA_256)
          .hmac(secret, purpose.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("The cluster's secret is no key", e);
    }
  }

  /** A salt that looks like those of Kafka's tools, and is the same on every broker. */
  byte[] saltFor(String user, ScramMechanism mechanism) {
    byte[] bits = derive("salt " + mechanism + " " + user);
    return new BigInteger(1, bits)
        .shiftRight(bits.length * Byte.SIZE - SALT_BITS)
        .toString(Character.MAX_RADIX)
        .getBytes(UTF_8);
  }

  /** Stands in for a password that does not exist, so that a client cannot tell. None matches. */
  ScramSecret decoyFor(String user, ScramMechanism mechanism) {
    String salt = Base64.getEncoder().encodeToString(saltFor(user, mechanism));
    String nothing = Base64.getEncoder().encodeToString(new byte[1]);
    return new ScramSecret(mechanism, salt, ScramSecret.ITERATIONS, nothing, nothing);
  }
}
