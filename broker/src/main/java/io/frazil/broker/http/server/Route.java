package io.frazil.broker.http.server;

import io.frazil.broker.security.Caller;
import io.frazil.broker.security.Guard;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;

/**
 * One thing that HTTP clients can ask for. A route for GET serves HEAD too.
 *
 * @param path in Javalin's notation
 */
public record Route(
    HandlerType method, String path, Guard<? super Context> guard, Handler handler) {
  /** Answers a request, or throws {@link io.javalin.http.HttpResponseException} to refuse it. */
  @FunctionalInterface
  public interface Handler {
    void handle(Context request, Caller caller);
  }
}
