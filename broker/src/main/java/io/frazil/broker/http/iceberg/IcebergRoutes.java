package io.frazil.broker.http.iceberg;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.broker.http.server.Route;
import io.frazil.broker.security.Guard;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.endpoint.RestEndpoint.Reply;
import io.frazil.lakehouse.status.Tables;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Everything under {@code /iceberg}. */
public final class IcebergRoutes {
  public static final String PATH = "/iceberg";

  private IcebergRoutes() {}

  /** The endpoint is empty if the broker uses an outside catalog. */
  public static List<Route> of(Supplier<Optional<RestEndpoint>> endpoint, Supplier<Tables> tables) {
    Route.Handler handler =
        (request, caller) ->
            serve(
                request,
                endpoint.get().orElseThrow(IcebergRoutes::notBuiltIn),
                new CatalogRights(caller, tables.get()));
    String everything = PATH + "/*";
    return List.of(
        new Route(GET, everything, Guard.PER_RESOURCE, handler),
        new Route(POST, everything, Guard.PER_RESOURCE, handler),
        new Route(DELETE, everything, Guard.PER_RESOURCE, handler));
  }

  private static void serve(Context request, RestEndpoint endpoint, CatalogRights rights) {
    var query = new HashMap<String, String>();
    request.queryParamMap().forEach((name, values) -> values.forEach(v -> query.put(name, v)));
    Reply reply =
        endpoint.handle(
            new RestEndpoint.Request(
                request.method().name(),
                request.path().substring(PATH.length()),
                query,
                new String(request.bodyAsBytes(), UTF_8)),
            rights);
    request
        .status(reply.status())
        .contentType(ContentType.APPLICATION_JSON)
        .result(reply.json().getBytes(UTF_8));
  }

  private static NotFoundResponse notBuiltIn() {
    return new NotFoundResponse("This broker's tables are in the catalog at its catalog.uri.");
  }
}
