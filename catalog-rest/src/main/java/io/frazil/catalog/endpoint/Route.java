package io.frazil.catalog.endpoint;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;

/** One operation of the protocol, the guard that refuses it, and the code that serves it. */
record Route(
    Endpoint endpoint, Consumer<Call> guard, Function<Call, Optional<RESTResponse>> handler) {
  static Route answering(
      Endpoint endpoint, Consumer<Call> guard, Function<Call, RESTResponse> handler) {
    return new Route(endpoint, guard, call -> Optional.of(handler.apply(call)));
  }

  static Route withoutContent(Endpoint endpoint, Consumer<Call> guard, Consumer<Call> handler) {
    return new Route(
        endpoint,
        guard,
        call -> {
          handler.accept(call);
          return Optional.empty();
        });
  }

  /** The path's variables, such as {@code {table}}, if the request is for this route. */
  Optional<Map<String, String>> match(String method, List<String> segments) {
    String[] template = endpoint.path().replace("/{prefix}", "").split("/", -1);
    if (!endpoint.httpMethod().equals(method) || template.length != segments.size()) {
      return Optional.empty();
    }
    var variables = new HashMap<String, String>();
    for (int i = 0; i < template.length; i++) {
      if (template[i].startsWith("{")) {
        variables.put(template[i], segments.get(i));
      } else if (!template[i].equals(segments.get(i))) {
        return Optional.empty();
      }
    }
    return Optional.of(variables);
  }
}
