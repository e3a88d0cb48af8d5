package io.frazil.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import io.frazil.testkit.FaultProxy.Fault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Other tests prove nothing unless each fault reaches, or spares, the server as it claims to. */
class FaultProxyTest {
  private final List<String> received = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private FaultProxy proxy;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          received.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.getResponseHeaders().add("Connection", "close");
          exchange.sendResponseHeaders(201, -1);
          exchange.close();
        });
    server.start();
    proxy = FaultProxy.start(URI.create("http://127.0.0.1:" + server.getAddress().getPort()));
  }

  @AfterEach
  void stop() {
    proxy.close();
    server.stop(0);
  }

  @Test
  void passesPlainAndChunkedBodies() throws Exception {
    assertThat(put("plain")).isEqualTo(201);
    assertThat(
            put(
                BodyPublishers.ofInputStream(
                    () -> new ByteArrayInputStream("chunked".getBytes(UTF_8)))))
        .isEqualTo(201);
    assertThat(received).containsExactly("plain", "chunked");
  }

  @Test
  void failsBeforeOrAfterTheWork() throws Exception {
    proxy.down();
    assertThatIOException().isThrownBy(() -> put("down"));
    proxy.injectOnce(Fault.FAIL_BEFORE, request -> true);
    assertThat(put("before")).isEqualTo(503);
    proxy.injectOnce(Fault.FAIL_AFTER, request -> true);
    assertThat(put("after")).isEqualTo(504);
    assertThat(received).containsExactly("after");
  }

  @Test
  void deliversAHeldRequestLate() throws Exception {
    proxy.injectOnce(Fault.HOLD, request -> request.method().equals("PUT"));
    assertThat(put("first")).isEqualTo(504);
    assertThat(put("second")).isEqualTo(201);
    assertThat(proxy.deliverHeld()).containsExactly(201);
    assertThat(received).containsExactly("second", "first");
  }

  private int put(String body) throws Exception {
    return put(BodyPublishers.ofString(body));
  }

  private int put(BodyPublisher body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(proxy.endpoint())
            .version(HttpClient.Version.HTTP_1_1)
            .PUT(body)
            .build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.discarding()).statusCode();
  }
}
