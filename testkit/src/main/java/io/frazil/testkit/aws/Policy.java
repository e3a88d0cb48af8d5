package io.frazil.testkit.aws;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.frazil.testkit.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.util.JsonUtil;

/** An IAM policy of {@code Allow} statements without conditions. */
public record Policy(Set<Grant> grants) {
  public static final Policy EVERYTHING = new Policy(Set.of(new Grant("*", "*")));

  /** An action on a resource. In a policy, either may hold {@code *}. */
  public record Grant(String action, String resource) {
    public boolean covers(Grant call) {
      return matches(action, call.action) && matches(resource, call.resource);
    }

    private static boolean matches(String wildcards, String text) {
      return text.matches(
          Arrays.stream(wildcards.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
    }
  }

  /** Reads a file under {@code config/}, with values for its placeholders. */
  static Policy shipped(String file, Map<String, String> values) {
    String json;
    try {
      json = Files.readString(Checkout.root().resolve("config").resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (Map.Entry<String, String> value : values.entrySet()) {
      json = json.replace("${" + value.getKey() + "}", value.getValue());
    }
    Set<Grant> grants = new HashSet<>();
    for (JsonNode statement : JsonUtil.parse(json, policy -> policy.path("Statement"))) {
      if (!statement.path("Effect").asText().equals("Allow") || statement.has("Condition")) {
        throw new IllegalArgumentException("The stand-in cannot evaluate " + statement);
      }
      texts(statement.path("Action"))
          .flatMap(action -> texts(statement.path("Resource")).map(on -> new Grant(action, on)))
          .forEach(grants::add);
    }
    return new Policy(grants);
  }

  public Set<String> actions() {
    return grants.stream().map(Grant::action).collect(toSet());
  }

  public Policy without(String... actions) {
    return keeping(action -> !Set.of(actions).contains(action));
  }

  public Policy keeping(Predicate<String> action) {
    return new Policy(grants.stream().filter(g -> action.test(g.action())).collect(toSet()));
  }

  boolean allows(Grant call) {
    return grants.stream().anyMatch(grant -> grant.covers(call));
  }

  private static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany))
        .map(JsonNode::asText);
  }
}
