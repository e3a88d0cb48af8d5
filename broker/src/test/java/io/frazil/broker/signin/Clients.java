package io.frazil.broker.signin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.frazil.broker.app.Broker;
import io.frazil.protocol.Listener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AclBindingFilter;

/** Kafka and HTTP clients that sign in to a broker. */
public final class Clients {
  public static final String ADMIN_PASSWORD = "first-password";
  public static final String AS_ADMIN = basic("admin", ADMIN_PASSWORD);

  private final Broker broker;
  private final HttpClient http;

  public Clients(Broker broker) {
    this(broker, HttpClient.newBuilder());
  }

  public Clients(Broker broker, HttpClient.Builder http) {
    this.broker = broker;
    this.http = http.version(HttpClient.Version.HTTP_1_1).build();
  }

  public static String basic(String name, String secret) {
    return "Basic " + Base64.getEncoder().encodeToString((name + ":" + secret).getBytes(UTF_8));
  }

  /** The settings of a Java client for the listener of this name. */
  public Map<String, Object> kafka(String listenerName) {
    Listener listener = listener(listenerName);
    return new HashMap<>(
        Map.of(
            "bootstrap.servers",
            listener.hostAndPort(),
            "security.protocol",
            listener.protocol().name));
  }

  /** As {@link #kafka(String)}, for PLAIN or SCRAM. */
  public Map<String, Object> kafka(
      String listenerName, String mechanism, String name, String secret) {
    Map<String, Object> settings = kafka(listenerName);
    String module = mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
    settings.put("sasl.mechanism", mechanism);
    settings.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.%s required username=\"%s\" password=\"%s\";"
            .formatted(module, name, secret));
    return settings;
  }

  public Listener listener(String name) {
    return broker.listeners().stream()
        .filter(at -> at.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Adds a user, and returns its API key. */
  public String addUser(String name) {
    return json(send("POST", "/api/v1/users/" + name, AS_ADMIN, "")).get("key").asText();
  }

  public void addUser(String name, String password) {
    json(send("POST", "/api/v1/users/" + name, AS_ADMIN, "{\"password\": \"" + password + "\"}"));
  }

  /** An empty {@code authorization} sends no such header. */
  public HttpResponse<String> send(String method, String path, String authorization, String body) {
    var request =
        HttpRequest.newBuilder(broker.httpUrl().resolve(path))
            .method(method, BodyPublishers.ofString(body))
            .header(
                "Content-Type",
                body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded");
    if (!authorization.isEmpty()) {
      request.header("Authorization", authorization);
    }
    return http.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }

  /** Who an HTTP caller without rights is taken for, or the status and reason of its refusal. */
  public String nameOverHttp(String authorization) {
    HttpResponse<String> reply = send("GET", "/api/v1/users", authorization, "");
    return reply.statusCode() == 403
        ? nameIn(reply.body())
        : reply.statusCode() + " " + reply.body();
  }

  /** Who a Kafka client without rights is taken for, or the reason of its refusal. */
  public static String nameOverKafka(Map<String, Object> settings) {
    try (Admin admin = Admin.create(settings)) {
      return admin
          .describeAcls(AclBindingFilter.ANY)
          .values()
          .toCompletionStage()
          .handle(
              (acls, failure) -> failure == null ? "a super user" : nameIn(failure.getMessage()))
          .toCompletableFuture()
          .join();
    }
  }

  public static JsonNode json(HttpResponse<String> reply) {
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    try {
      return new ObjectMapper().readTree(reply.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String nameIn(String denial) {
    return denial.replaceFirst(".*User:(.*) lacks the right.*", "$1");
  }
}
