package io.frazil.broker.http.monitor;

import static io.javalin.http.HandlerType.GET;

import io.frazil.broker.http.server.Route;
import io.frazil.broker.security.Guard;
import io.frazil.broker.security.Right;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code /health/live}, {@code /health/ready} and {@code /metrics}. */
public final class MonitorRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private MonitorRoutes() {}

  /** The broker is ready whenever {@code whyNotReady} is empty. */
  public static List<Route> of(
      Supplier<Optional<String>> whyNotReady, PrometheusMeterRegistry registry) {
    return List.of(
        new Route(GET, "/health/live", Guard.OPEN, (request, unused) -> request.result("live\n")),
        new Route(
            GET,
            "/health/ready",
            Guard.OPEN,
            (request, unused) -> ready(request, whyNotReady.get())),
        new Route(
            GET,
            "/metrics",
            Right.DESCRIBE_CLUSTER,
            (request, unused) -> request.contentType(PROMETHEUS_TEXT).result(registry.scrape())));
  }

  private static void ready(Context request, Optional<String> whyNot) {
    request
        .status(whyNot.isEmpty() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
        .result(whyNot.map(reason -> "not ready: " + reason).orElse("ready") + "\n");
  }
}
