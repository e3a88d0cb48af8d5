package io.frazil.catalog.endpoint;

import io.frazil.catalog.builtin.BuiltInCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.kafka.common.errors.AuthorizationException;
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

  /** With every right, as when the catalog stands in for an outside one. */
  public Reply handle(Request request) {
    return handle(request, new Unrestricted());
  }

  /** Never throws: failures become replies. */
  public Reply handle(Request request, CatalogCaller caller) {
    try {
      return dispatch(request, caller);
    } catch (AuthorizationException e) {
      return Reply.error(
          403, ForbiddenException.class.getSimpleName(), String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      int status = ErrorStatus.of(e);
      if (status >= 500) {
        LOG.warn("The catalog failed to answer {} {}", request.method(), request.path(), e);
      }
      return Reply.error(status, e.getClass().getSimpleName(), String.valueOf(e.getMessage()));
    }
  }

  /** Every operation but the one for the configuration, which needs no right. */
  public static List<Endpoint> endpoints() {
    return Routes.ALL.stream().map(Route::endpoint).toList();
  }

  private Reply dispatch(Request request, CatalogCaller caller) {
    if (request.method().equals("GET") && request.path().equals("/v1/config")) {
      // It names no FileIO: each client knows best how it reaches the files.

      return Reply.of(200, ConfigResponse.builder().withEndpoints(endpoints()).build());
    }
    List<String> segments = List.of(request.path().split("/", -1));
    for (Route route : Routes.ALL) {
      Optional<Map<String, String>> variables = route.match(request.method(), segments);
      if (variables.isPresent()) {
        var call =
            new Call(catalog.get(), caller, variables.get(), request.query(), request.body());
        route.guard().accept(call);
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
