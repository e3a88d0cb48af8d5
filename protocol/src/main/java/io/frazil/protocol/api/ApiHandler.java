package io.frazil.protocol.api;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractRequest;

/** Answers the requests of one API, at every stable version that Kafka's classes know. */
@FunctionalInterface
public interface ApiHandler<T extends AbstractRequest> {
  /**
   * Runs on the connection's event loop, so it must not block. Borrows the buffers inside the
   * request until the future completes. A failure, thrown or in the future, becomes Kafka's error
   * reply for the whole request.
   */
  CompletableFuture<? extends ApiMessage> handle(Request<T> request);
}
