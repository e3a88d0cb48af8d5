package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.util.JsonUtil;

/** An HTTP response. */
final class Answer {
  private final int status;
  private final Map<String, String> headers;
  private final byte[] body;

  Answer(int status, Map<String, String> headers, byte[] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  static Answer noContent() {
    return new Answer(204, Map.of(), new byte[0]);
  }

  static Answer text(int status, Map<String, String> headers, String body) {
    return new Answer(status, headers, body.getBytes(UTF_8));
  }

  static Answer json(Object tree) {
    return text(200, Map.of("Content-Type", "application/json"), toJson(tree));
  }

  static String toJson(Object tree) {
    return JsonUtil.mapper().valueToTree(tree).toString();
  }

  void sendTo(HttpExchange exchange) throws IOException {
    headers.forEach(exchange.getResponseHeaders()::set);
    // The server would close without saying so, and a client behind a proxy would try to reuse it.
    if ("close".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Connection"))) {
      exchange.getResponseHeaders().set("Connection", "close");
    }
    boolean empty = body.length == 0 || exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(status, empty ? -1 : body.length);
    if (!empty) {
      exchange.getResponseBody().write(body);
    }
  }
}
