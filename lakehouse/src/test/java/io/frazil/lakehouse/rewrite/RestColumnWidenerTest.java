package io.frazil.lakehouse.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.frazil.catalog.Catalogs;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.localio.LocalFileIO;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Over REST a commit is a list of changes and requirements, not a swap of the whole metadata. */
class RestColumnWidenerTest extends ColumnWidenerContract {
  private static Catalogs served;
  private static HttpServer server;
  private static RESTCatalog client;

  @BeforeAll
  static void serve(@TempDir Path directory) throws IOException {
    served = Catalogs.inDirectory(directory);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", RestColumnWidenerTest::answer);
    server.start();
    client = new RESTCatalog();
    client.initialize(
        "rest",
        Map.of(
            "uri",
            "http://localhost:" + server.getAddress().getPort(),
            "io-impl",
            LocalFileIO.class.getName(),
            "rest-metrics-reporting-enabled",
            "false"));
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    server.stop(0);
    served.close();
  }

  @Override
  Catalog catalog() {
    return client;
  }

  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String path = exchange.getRequestURI().getRawPath();
      var request = new RestEndpoint.Request(exchange.getRequestMethod(), path, Map.of(), body);
      var reply = served.endpoint().orElseThrow().handle(request);
      byte[] json = reply.json().getBytes(UTF_8);
      exchange.getResponseHeaders().add("Connection", "close");
      exchange.sendResponseHeaders(reply.status(), json.length == 0 ? -1 : json.length);
      exchange.getResponseBody().write(json);
    }
  }
}
