package io.frazil.broker.group.store;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Makes keys of a size that an index takes. */
final class Sha256 {
  private Sha256() {}

  static byte[] of(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256.", e);
    }
  }
}
