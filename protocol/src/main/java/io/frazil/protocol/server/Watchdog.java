package io.frazil.protocol.server;

import java.time.Duration;
import java.util.Optional;

/**
 * Notices a client that holds memory and does nothing. It counts only the seconds in which the
 * broker waited for the client, so back pressure never looks like a stall.
 */
final class Watchdog {
  /** A client's own request timeout is 30 s by default, so by then it has given up as well. */
  static final int STALL_SECONDS = 30;

  /** For TLS and SASL together. */
  static final int SIGN_IN_SECONDS = 15;

  private final long maxIdleSeconds;
  private int signInSeconds;
  private int requestSeconds;
  private int replySeconds;
  private long idleSeconds;
  private long lastSentBytes;

  Watchdog(Duration maxIdle) {
    maxIdleSeconds = maxIdle.toSeconds();
  }

  void requestArrived() {
    requestSeconds = 0;
    idleSeconds = 0;
  }

  /** Called once a second until the client is in. */
  void tickSigningIn() {
    signInSeconds++;
  }

  /** Called once a second. */
  void tick(boolean awaitingRest, boolean replying, long sentBytes, boolean working) {
    if (awaitingRest) {
      requestSeconds++;
    }
    replySeconds = replying && sentBytes == lastSentBytes ? replySeconds + 1 : 0;
    lastSentBytes = sentBytes;
    idleSeconds = working || replying ? 0 : idleSeconds + 1;
  }

  Optional<String> stall() {
    if (signInSeconds > SIGN_IN_SECONDS) {
      return Optional.of("the client has not signed in after %d s".formatted(SIGN_IN_SECONDS));
    }
    if (requestSeconds > STALL_SECONDS) {
      return Optional.of("a request is still incomplete after %d s".formatted(STALL_SECONDS));
    }
    if (replySeconds > STALL_SECONDS) {
      return Optional.of("the client has not read its replies for %d s".formatted(STALL_SECONDS));
    }
    return Optional.empty();
  }

  boolean isIdle() {
    return idleSeconds > maxIdleSeconds;
  }
}
