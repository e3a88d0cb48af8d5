package io.frazil.broker.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.frazil.broker.app.Broker;
import io.frazil.broker.app.LocalBrokers;
import io.frazil.testkit.TestCa;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A broker with every way in: SASL_SSL, SSL with client certificates, and HTTPS. Its JWKS endpoint
 * is like that of Kubernetes, with an authority of its own and a bearer token.
 */
final class TlsBroker implements AutoCloseable {
  final TestCa authority = new TestCa();
  final Path caFile;
  final Path keyStore;
  final Broker broker;
  final Clients clients;
  volatile Issuer issuer = new Issuer();

  private final HttpsServer jwks;
  private final Path ownToken;

  TlsBroker(Path directory, Map<String, String> overrides) throws IOException {
    caFile = authority.writeTo(directory.resolve("ca.pem"));
    keyStore = authority.issue("CN=first").writeTo(directory.resolve("broker.pem"));
    ownToken = Files.writeString(directory.resolve("own-token"), "first\n");
    var apiAuthority = new TestCa();
    jwks = serveJwks(apiAuthority);

    Map<String, String> settings =
        Issuer.trustedAt(URI.create("https://127.0.0.1:" + jwks.getAddress().getPort() + "/jwks"));
    settings.putAll(
        Map.of(
            "sasl.oauthbearer.jwks.endpoint.ca.location",
            apiAuthority.writeTo(directory.resolve("api-ca.pem")).toString(),
            "sasl.oauthbearer.jwks.endpoint.token.location",
            ownToken.toString(),
            "listeners",
            "SASL_SSL://127.0.0.1:0,SSL://127.0.0.1:0",
            "http.listener",
            "https://127.0.0.1:0",
            "ssl.keystore.location",
            keyStore.toString(),
            "ssl.truststore.location",
            caFile.toString(),
            "ssl.client.auth",
            "required",
            "ssl.principal.mapping.rules",
            "RULE:^CN=([^,]+),O=Shop$/$1/L",
            "admin.password",
            Clients.ADMIN_PASSWORD));
    settings.putAll(overrides);
    broker = LocalBrokers.start(directory.resolve("data"), settings);
    clients = http(Optional.empty());
  }

  Clients http(Optional<TestCa.Issued> certificate) {
    return new Clients(broker, HttpClient.newBuilder().sslContext(authority.context(certificate)));
  }

  /** Adds trust in the broker's certificate to a Java client's settings. */
  Map<String, Object> trusting(Map<String, Object> settings) {
    settings.put("ssl.truststore.type", "PEM");
    settings.put("ssl.truststore.location", caFile.toString());
    return settings;
  }

  /** Replaces the issuer's key, and the token with which the broker may fetch it. */
  void rotate() throws IOException {
    Files.writeString(ownToken, UUID.randomUUID().toString());
    issuer = new Issuer();
  }

  void stopIssuer() {
    jwks.stop(0);
  }

  @Override
  public void close() {
    broker.close();
    stopIssuer();
  }

  private HttpsServer serveJwks(TestCa apiAuthority) throws IOException {
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(apiAuthority.context(Optional.of(apiAuthority.issue("CN=api")))));
    server.createContext(
        "/jwks",
        exchange -> {
          try (exchange) {
            String expected = "Bearer " + Files.readString(ownToken).strip();
            if (expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write(issuer.jwks().getBytes(UTF_8));
            } else {
              exchange.sendResponseHeaders(401, -1);
            }
          }
        });
    server.start();
    return server;
  }
}
