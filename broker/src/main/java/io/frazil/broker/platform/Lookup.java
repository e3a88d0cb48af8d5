package io.frazil.broker.platform;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;

/** One question to the platform, whose network may come up a moment after the container. */
final class Lookup {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final RetryPolicy<HttpResponse<String>> RETRIES =
      RetryPolicy.<HttpResponse<String>>builder()
          .handle(IOException.class)
          .handleResultIf(
              reply -> reply != null && (reply.statusCode() >= 500 || reply.statusCode() == 429))
          .withBackoff(Duration.ofMillis(200), TIMEOUT)
          .withMaxAttempts(5)
          .build();

  private Lookup() {}

  /** Throws a {@link ConfigException} that ends in {@code remedy}. */
  static JsonNode json(
      HttpClient.Builder client, String url, Map<String, String> headers, String remedy) {
    String problem;
    try {
      HttpClient http =
          client.version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY).build();
      HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(TIMEOUT);
      headers.forEach(request::header);
      HttpResponse<String> reply =
          Failsafe.with(RETRIES)
              .get(() -> http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
      if (reply.statusCode() == 200) {
        return new ObjectMapper().readTree(reply.body());
      }
      problem = "status " + reply.statusCode();
    } catch (FailsafeException e) {
      problem = String.valueOf(e.getCause());
    } catch (IOException e) {
      problem = "the reply is not JSON";
    } catch (IllegalArgumentException e) {
      // Its message may quote a header.
      problem = "the URL or the token is malformed";
    }
    throw new ConfigException(
        "Cannot learn where this broker runs from %s: %s. %s".formatted(url, problem, remedy));
  }

  static Optional<String> text(JsonNode value) {
    return Optional.ofNullable(value.textValue()).filter(text -> !text.isBlank());
  }
}
