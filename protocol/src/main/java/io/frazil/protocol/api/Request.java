package io.frazil.protocol.api;

import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.requests.AbstractRequest;

/**
 * One parsed request.
 *
 * @param clientId what the client calls itself, which proves nothing; empty if it gave no name
 * @param hurried completes if the connection is ending, so that a long poll should answer now
 * @param finished completes once the reply has left the heap, or can no longer be sent
 */
public record Request<T extends AbstractRequest>(
    T body,
    String clientId,
    Session session,
    CompletionStage<Void> hurried,
    CompletionStage<Void> finished) {

  <U extends AbstractRequest> Request<U> as(Class<U> type) {
    return new Request<>(type.cast(body), clientId, session, hurried, finished);
  }
}
