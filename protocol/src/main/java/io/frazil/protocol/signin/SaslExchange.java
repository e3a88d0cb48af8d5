package io.frazil.protocol.signin;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The broker's side of one run of a SASL mechanism. */
@FunctionalInterface
public interface SaslExchange {
  /** What to tell the client, and who it is, once that is known. */
  record Step(ByteBuffer reply, Optional<Identity> identity) {
    public static Step challenge(byte[] reply) {
      return new Step(ByteBuffer.wrap(reply), Optional.empty());
    }

    public static Step done(byte[] reply, Identity identity) {
      return new Step(ByteBuffer.wrap(reply), Optional.of(identity));
    }
  }

  /**
   * Takes the client's next message. Called on an event loop, so it must not block. Fails with
   * Kafka's {@code AuthenticationException}, whose words the client sees, or with {@link
   * TryLaterException}.
   */
  CompletableFuture<Step> respond(byte[] message);
}
