package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.iceberg.util.JsonUtil;

/** An HTTP request, read whole. */
final class Call {
  final String method;
  final String rawPath;
  final String rawQuery;
  final Headers headers;
  final byte[] body;

  Call(HttpExchange exchange) throws IOException {
    method = exchange.getRequestMethod();
    rawPath = exchange.getRequestURI().getRawPath();
    rawQuery = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    headers = exchange.getRequestHeaders();
    body = exchange.getRequestBody().readAllBytes();
  }

  /** Empty if it is absent. */
  String header(String name) {
    return String.join(",", headers.getOrDefault(name, List.of()));
  }

  /** The path's segments, decoded. */
  List<String> segments() {
    return Arrays.stream(rawPath.substring(1).split("/", -1)).map(Call::decode).toList();
  }

  Map<String, String> query() {
    return parseForm(rawQuery);
  }

  String text() {
    return new String(body, UTF_8);
  }

  JsonNode json() {
    return JsonUtil.parse(text(), node -> node);
  }

  static Map<String, String> parseForm(String form) {
    Map<String, String> fields = new TreeMap<>();
    for (String field : form.split("&", -1)) {
      String[] parts = field.split("=", 2);
      if (!field.isEmpty()) {
        fields.put(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1]));
      }
    }
    return fields;
  }

  private static String decode(String encoded) {
    return URLDecoder.decode(encoded, UTF_8);
  }
}
