package io.frazil.broker.http.server;

import io.frazil.broker.security.Right;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * One thing that HTTP clients can ask for.
 *
 * @param path in Javalin's notation
 */
public record Route(HandlerType method, String path, Right right, Handler handler) {
  /** Answers a request, or throws {@link io.javalin.http.HttpResponseException} to refuse it. */
  @FunctionalInterface
  public interface Handler {
    void handle(Context request, KafkaPrincipal principal);
  }
}
