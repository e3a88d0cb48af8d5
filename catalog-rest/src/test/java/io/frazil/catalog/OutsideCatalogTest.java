package io.frazil.catalog;

import static io.frazil.catalog.Fixtures.ORDERS;
import static io.frazil.catalog.Fixtures.createOrders;
import static io.frazil.catalog.Fixtures.liveFiles;
import static io.frazil.catalog.Fixtures.writeFile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.frazil.catalog.endpoint.RestEndpoint;
import io.frazil.catalog.localio.LocalFileIO;
import io.frazil.testkit.FaultProxy;
import io.frazil.testkit.FaultProxy.Fault;
import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.RESTException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** The REST client, against another broker's built-in catalog. */
class OutsideCatalogTest {
  @TempDir Path directory;
  private HttpServer server;
  private FaultProxy proxy;
  private Catalogs client;

  @AfterEach
  void stop() {
    client.close();
    proxy.close();
    server.stop(0);
  }

  @Test
  void writesTablesOnS3() throws IOException {
    var s3 = S3Server.shared();
    serve("s3://" + s3.newBucket(), Optional.of(s3.endpoint().toString()));
    Table table = createOrders(client.catalog());
    DataFile file = writeFile(table);

    table.newAppend().appendFile(file).commit();

    assertThat(file.location()).startsWith("s3://");
    assertThat(liveFiles(client.catalog().loadTable(ORDERS))).containsExactly(file.location());
    assertThat(client.catalog().loadTable(ORDERS).io()).isSameAs(table.io());
    assertThat(client.endpoint()).isEmpty();
  }

  @Test
  void connectsOnceTheCatalogIsUp() throws IOException {
    serve(LocalFileIO.locationOf(directory), Optional.empty());

    proxy.down();
    assertThatThrownBy(client::catalog).isInstanceOf(RESTException.class);
    proxy.pass();

    assertThat(createOrders(client.catalog()).location()).startsWith("file:///");
  }

  @Test
  void findsAnAppendThatLandedDespiteAnError() throws IOException {
    serve(LocalFileIO.locationOf(directory), Optional.empty());
    Table table = createOrders(client.catalog());
    DataFile file = writeFile(table);

    proxy.injectOnce(Fault.FAIL_AFTER, request -> request.method().equals("POST"));
    table.newAppend().appendFile(file).commit();

    assertThat(proxy.failedRequests()).hasSize(1);
    assertThat(liveFiles(client.catalog().loadTable(ORDERS))).containsExactly(file.location());
  }

  private void serve(String storage, Optional<String> s3Endpoint) throws IOException {
    var database = new SQLiteDataSource();
    database.setUrl("jdbc:sqlite:" + directory.resolve("catalog.db"));
    RestEndpoint endpoint =
        Catalogs.open(CatalogConfig.from(Map.of(), storage, s3Endpoint), database)
            .endpoint()
            .orElseThrow();
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          var reply =
              endpoint.handle(
                  new RestEndpoint.Request(
                      exchange.getRequestMethod(),
                      exchange.getRequestURI().getRawPath(),
                      Map.of(),
                      new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
          byte[] body = reply.json().getBytes(UTF_8);
          exchange.getResponseHeaders().add("Connection", "close");
          exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    proxy = FaultProxy.start(URI.create("http://127.0.0.1:" + server.getAddress().getPort()));
    var settings = Map.of("catalog.uri", proxy.endpoint().toString());
    client = Catalogs.open(CatalogConfig.from(settings, storage, s3Endpoint), database);
  }
}
