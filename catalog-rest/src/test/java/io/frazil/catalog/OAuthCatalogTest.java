package io.frazil.catalog;

import static io.frazil.catalog.Fixtures.ORDERS;
import static io.frazil.catalog.Fixtures.SCHEMA;
import static io.frazil.catalog.Fixtures.writeFile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.endpoint.RestEndpoint.Reply;
import io.frazil.testkit.aws.FakeAws;
import io.frazil.testkit.aws.Iam;
import io.frazil.testkit.aws.Policy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** A catalog that wants an OAuth2 token and vends the only credentials that reach its files. */
class OAuthCatalogTest {
  private final FakeAws aws = FakeAws.withGlue();
  private final AtomicInteger tokenGeneration = new AtomicInteger();
  private HttpServer server;
  private Catalogs backend;
  private Catalogs client;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    aws.iam().attach(new Policy(Set.of()));
    String storage = aws.brokerSettings().get("storage.url");
    Optional<String> s3 = Optional.of(aws.brokerSettings().get("storage.s3.endpoint"));
    var database = new SQLiteDataSource();
    database.setUrl("jdbc:sqlite:" + directory.resolve("catalog.db"));
    var keys =
        Map.of(
            "catalog.s3.access-key-id", Iam.READER_KEY,
            "catalog.s3.secret-access-key", Iam.READER_SECRET);
    backend = Catalogs.open(CatalogConfig.from(keys, storage, s3), database);
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::serve);
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    var settings =
        Map.of(
            "catalog.uri", url,
            "catalog.rest.auth.type", "oauth2",
            "catalog.oauth2-server-uri", url + "/token",
            "catalog.credential", "frazil:pw",
            "catalog.header.X-Iceberg-Access-Delegation", "vended-credentials");
    client = Catalogs.open(CatalogConfig.from(settings, storage, s3), database);
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
    backend.close();
    aws.close();
  }

  @Test
  void writesWithVendedCredentials() throws IOException {
    Table table = createOrders();

    table.newAppend().appendFile(writeFile(table)).commit();

    assertThat(Fixtures.liveFiles(client.tables().find(ORDERS).orElseThrow())).hasSize(1);
    assertThat(aws.refusals()).isEmpty();
  }

  @Test
  void signsInAgainOnceItsTokenIsRefused() {
    createOrders();

    tokenGeneration.incrementAndGet();

    assertThatThrownBy(() -> client.tables().find(ORDERS))
        .isInstanceOf(NotAuthorizedException.class);
    assertThat(client.tables().find(ORDERS)).isPresent();
  }

  private Table createOrders() {
    return client.tables().create(ORDERS, PartitionSpec.builderFor(SCHEMA).build(), Map.of());
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = reply(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      byte[] json = reply.json().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), json.length);
      exchange.getResponseBody().write(json);
    }
  }

  private Reply reply(HttpExchange exchange, String body) {
    String path = exchange.getRequestURI().getRawPath();
    String token = "token-" + tokenGeneration.get();
    if (path.equals("/token") && body.contains("client_secret=pw")) {
      return new Reply(200, "{\"access_token\":\"%s\",\"token_type\":\"bearer\"}".formatted(token));
    } else if (!("Bearer " + token)
        .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return Reply.error(401, "NotAuthorizedException", "The token is not valid.");
    }
    Reply reply =
        backend
            .endpoint()
            .orElseThrow()
            .handle(new RestEndpoint.Request(exchange.getRequestMethod(), path, Map.of(), body));
    var json = (ObjectNode) JsonUtil.parse(reply.json(), node -> node);
    if (json.has("metadata")
        && exchange.getRequestHeaders().containsKey("X-Iceberg-Access-Delegation")) {
      Iam.Session session = aws.iam().newSession(Policy.EVERYTHING);
      json.putArray("storage-credentials")
          .addObject()
          .put("prefix", json.at("/metadata/location").asText())
          .putObject("config")
          .put("s3.access-key-id", session.accessKey())
          .put("s3.secret-access-key", session.secret())
          .put("s3.session-token", session.token());
    }
    return new Reply(reply.status(), json.toString());
  }
}
