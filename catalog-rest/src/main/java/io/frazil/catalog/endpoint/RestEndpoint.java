package io.frazil.catalog.endpoint;

import io.frazil.catalog.builtin.BuiltInCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers requests of Iceberg's REST protocol, with no prefix. Thread-safe. */
public final class RestEndpoint {
  private static final Logger LOG = LoggerFactory.getLogger(RestEndpoint.class);

  /**
   * What a client sent.
   *
   * @param path from {@code /v1} on, still percent-encoded
   * @param query decoded
   */
  public record Request(String method, String path, Map<String, String> query, String body) {}

  /**
   * What to send back.
   *
   * @param json empty with status 204
   */
  public record Reply(int status, String json) {
    /** An error in the form that Iceberg's clients understand. */
    public static Reply error(int status, String type, String message) {
      return of(
          status,
          ErrorResponse.builder().responseCode(status).withType(type).withMessage(message).build());
    }

    private static Reply of(int status, RESTResponse body) {
      return new Reply(status, RestJson.write(body));
    }
  }

  private final Supplier<BuiltInCatalog> catalog;

  public RestEndpoint(Supplier<BuiltInCatalog> catalog) {
    this.catalog = catalog;
  }

  /** Never throws: failures become replies. */
  public Reply handle(Request request) {
    try {
      return dispatch(request);
    } catch (RuntimeException e) {
      int status = ErrorStatus.of(e);
      if (status >= 500) {
        LOG.warn("The catalog failed to answer {} {}", request.method(), request.path(), e);
      }
      return Reply.error(status, e.getClass().getSimpleName(), String.valueOf(e.getMessage()));
    }
  }

  private Reply dispatch(Request request) {
    if (request.method().equals("GET") && request.path().equals("/v1/config")) {
      // It names no FileIO: each client knows best how it reaches the files.
      var endpoints = Routes.ALL.stream().map(Route::endpoint).toList();
      return Reply.of(200, ConfigResponse.builder().withEndpoints(endpoints).build());
    }
    List<String> segments = List.of(request.path().split("/", -1));
    for (Route route : Routes.ALL) {
      Optional<Map<String, String>> variables = route.match(request.method(), segments);
      if (variables.isPresent()) {
        var call = new Call(catalog.get(), variables.get(), request.query(), request.body());
        return route
            .handler()
            .apply(call)
            .map(response -> Reply.of(200, response))
            .orElseGet(() -> new Reply(204, ""));
      }
    }
    throw new UnsupportedOperationException(
        "The catalog does not serve %s %s. GET /v1/config lists what it does."
            .formatted(request.method(), request.path()));
  }
}
