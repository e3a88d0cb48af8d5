package io.frazil.broker.http.iceberg;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.HEAD;
import static io.javalin.http.HandlerType.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.broker.http.server.Route;
import io.frazil.broker.security.Right;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.endpoint.RestEndpoint.Reply;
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
  public static List<Route> of(Supplier<Optional<RestEndpoint>> endpoint) {
    Route.Handler handler =
        (request, unused) -> serve(request, endpoint.get().orElseThrow(IcebergRoutes::notBuiltIn));
    String everything = PATH + "/*";
    return List.of(
        new Route(GET, everything, Right.DESCRIBE_CLUSTER, handler),
        new Route(HEAD, everything, Right.DESCRIBE_CLUSTER, handler),
        new Route(POST, everything, Right.ALTER_CLUSTER, handler),
        new Route(DELETE, everything, Right.ALTER_CLUSTER, handler));
  }

  private static void serve(Context request, RestEndpoint endpoint) {
    var query = new HashMap<String, String>();
    request.queryParamMap().forEach((name, values) -> values.forEach(v -> query.put(name, v)));
    Reply reply =
        endpoint.handle(
            new RestEndpoint.Request(
                request.method().name(),
                request.path().substring(PATH.length()),
                query,
                new String(request.bodyAsBytes(), UTF_8)));
    request
        .status(reply.status())
        .contentType(ContentType.APPLICATION_JSON)
        .result(reply.json().getBytes(UTF_8));
  }

  private static NotFoundResponse notBuiltIn() {
    return new NotFoundResponse("This broker's tables are in the catalog at its catalog.uri.");
  }
}
