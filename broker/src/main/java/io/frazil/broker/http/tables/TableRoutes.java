package io.frazil.broker.http.tables;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;

import io.frazil.broker.http.server.Route;
import io.frazil.broker.security.Right;
import io.frazil.lakehouse.Lakehouse;
import io.frazil.lakehouse.commit.ResumePoint;
import io.frazil.lakehouse.status.TableControl;
import io.frazil.lakehouse.status.TableControlException;
import io.frazil.lakehouse.status.TableStatus;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Everything under {@code /api/v1/tables}. */
public final class TableRoutes {
  public static final String PATH = "/api/v1/tables";

  /** Every topic's table. */
  public record TableList(List<TableStatus> tables) {}

  /** What a command did. */
  public record Outcome(String message) {}

  private final Supplier<Lakehouse> lakehouse;

  private TableRoutes(Supplier<Lakehouse> lakehouse) {
    this.lakehouse = lakehouse;
  }

  public static List<Route> of(Supplier<Lakehouse> lakehouse) {
    return new TableRoutes(lakehouse).routes();
  }

  private List<Route> routes() {
    return List.of(
        query("", request -> new TableList(lakehouse.get().tables().list())),
        query("/{name}", request -> lakehouse.get().tables().describe(name(request))),
        command("pause", (control, request) -> control.pause(name(request))),
        command("resume", (control, request) -> control.resume(name(request), from(request))),
        command("abandon", (control, request) -> control.abandon(name(request))));
  }

  private static Route query(String path, Function<Context, Object> answer) {
    return new Route(GET, PATH + path, Right.DESCRIBE_CLUSTER, replying(answer));
  }

  private Route command(String verb, BiFunction<TableControl, Context, String> action) {
    return new Route(
        POST,
        PATH + "/{name}/" + verb,
        Right.ALTER_CLUSTER,
        replying(request -> new Outcome(action.apply(lakehouse.get().control(), request))));
  }

  private static Route.Handler replying(Function<Context, Object> answer) {
    return (request, unused) -> {
      try {
        request.json(answer.apply(request));
      } catch (TableControlException e) {
        String reason = String.valueOf(e.getMessage());
        throw e.isUnknownTable() ? new NotFoundResponse(reason) : new ConflictResponse(reason);
      }
    };
  }

  private static String name(Context request) {
    return request.pathParam("name");
  }

  private static Optional<ResumePoint> from(Context request) {
    return Optional.ofNullable(request.queryParam("from"))
        .map(
            point ->
                switch (point) {
                  case "snapshot" -> ResumePoint.SNAPSHOT;
                  case "log-start" -> ResumePoint.LOG_START;
                  case "now" -> ResumePoint.NOW;
                  default ->
                      throw new BadRequestResponse(
                          "Cannot resume from '%s'. Use snapshot, log-start or now."
                              .formatted(point));
                });
  }
}
