package io.frazil.broker.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.frazil.testkit.TestCa;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against mocks on loopback. */
class PlatformTest {
  private static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);
  private static final String TASK =
      """
      {"Cluster": "frazil", "AvailabilityZone": "eu-west-1b", "LaunchType": "FARGATE",
       "Containers": [
         {"Name": "pending"},
         {"Name": "frazil", "Networks": [{"NetworkMode": "awsvpc", "IPv4Addresses": ["10.77.0.5"],
           "PrivateDNSName": "ip-10-77-0-5.eu-west-1.compute.internal"}]}]}
      """;
  private static final String NODE =
      """
      {"kind": "Node", "metadata": {"labels": {"topology.kubernetes.io/zone": "eu-west-1c"}}}
      """;
  private static final Map<String, String> ON_ECS =
      Map.of("platform", "ecs", "advertised.listeners", "A://{hostname}:1,B://{ip}:2");
  private static final Map<String, String> ON_KUBERNETES = Map.of("platform", "kubernetes");

  private record Reply(int status, String body) {}

  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private Optional<HttpServer> mock = Optional.empty();

  @TempDir Path serviceAccount;

  @AfterEach
  void stop() {
    mock.ifPresent(server -> server.stop(0));
  }

  @Test
  void aTaskLearnsItsAddressAndZoneOnceTheEndpointAnswers() throws IOException {
    Platform platform = ecs(new Reply(500, "starting"), new Reply(200, TASK));

    assertThat(platform.complete(ON_ECS))
        .containsEntry("broker.rack", "eu-west-1b")
        .containsEntry(
            "advertised.listeners",
            "A://ip-10-77-0-5.eu-west-1.compute.internal:1,B://10.77.0.5:2");
    assertThat(requests).containsExactly("/v4/abc/task null", "/v4/abc/task null");
  }

  @Test
  void aGivenRackStands() throws IOException {
    var settings = Map.of("platform", "ecs", "broker.rack", "mine");

    assertThat(ecs(new Reply(200, TASK)).complete(settings)).isEqualTo(settings);
  }

  @Test
  void nobodyIsAskedUnlessTheSettingsSaySo() throws IOException {
    Platform platform = ecs(new Reply(200, TASK));

    assertThat(platform.complete(Map.of())).isEmpty();
    assertThatThrownBy(() -> platform.complete(Map.of("advertised.listeners", "A://{ip}:1")))
        .hasMessageContaining("platform=ecs");
    assertThat(requests).isEmpty();
  }

  @Test
  void saysWhatATaskLacks() throws IOException {
    Platform platform =
        ecs(new Reply(200, TASK.replace("awsvpc", "bridge")), new Reply(200, "<html>"));

    assertThatThrownBy(() -> platform.complete(ON_ECS)).hasMessageContaining("awsvpc");
    assertThatThrownBy(() -> platform.complete(ON_ECS)).hasMessageContaining("not JSON");
    assertThatThrownBy(() -> new Platform(Map.of()).complete(ON_ECS))
        .hasMessageContaining("ECS_CONTAINER_METADATA_URI_V4");
  }

  @Test
  void aPodLearnsItsZoneFromItsNode() throws IOException {
    Platform platform = kubernetes(new Reply(200, NODE), new Reply(200, "{\"metadata\": {}}"));

    assertThat(platform.complete(ON_KUBERNETES)).containsEntry("broker.rack", "eu-west-1c");
    assertThat(requests).containsExactly("/api/v1/nodes/node-7 Bearer hunter2");
    assertThat(platform.complete(ON_KUBERNETES)).as("without zones").isEqualTo(ON_KUBERNETES);
  }

  @Test
  void saysWhatAPodMayNotDo() throws IOException {
    Platform platform = kubernetes(new Reply(403, "{}"));

    assertThatThrownBy(() -> platform.complete(ON_KUBERNETES))
        .hasMessageContainingAll("403", "get nodes")
        .hasMessageNotContaining("hunter2");
  }

  private Platform ecs(Reply... replies) throws IOException {
    int port = serve(HttpServer.create(LOOPBACK, 0), replies);
    return new Platform(
        Map.of("ECS_CONTAINER_METADATA_URI_V4", "http://127.0.0.1:" + port + "/v4/abc"));
  }

  private Platform kubernetes(Reply... replies) throws IOException {
    var authority = new TestCa();
    authority.writeTo(serviceAccount.resolve("ca.crt"));
    Files.writeString(serviceAccount.resolve("token"), "hunter2");
    HttpsServer server = HttpsServer.create(LOOPBACK, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(authority.context(Optional.of(authority.issue("CN=api")))));
    String port = String.valueOf(serve(server, replies));
    return new Platform(
        Map.of(
            "KUBERNETES_SERVICE_HOST",
            "127.0.0.1",
            "KUBERNETES_SERVICE_PORT",
            port,
            "NODE_NAME",
            "node-7"),
        serviceAccount);
  }

  private int serve(HttpServer server, Reply... replies) {
    var remaining = new ConcurrentLinkedQueue<>(List.of(replies));
    server.createContext(
        "/",
        exchange -> {
          requests.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Authorization"));
          Reply reply = remaining.remove();
          exchange.sendResponseHeaders(reply.status(), 0);
          try (var body = exchange.getResponseBody()) {
            body.write(reply.body().getBytes(UTF_8));
          }
        });
    server.start();
    mock = Optional.of(server);
    return server.getAddress().getPort();
  }
}
