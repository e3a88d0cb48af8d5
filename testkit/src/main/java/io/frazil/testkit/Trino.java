package io.frazil.testkit;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Trino with its Iceberg connector in a child JVM, queried over its HTTP protocol. */
public final class Trino {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_LONG_FOR_INTS);

  private static @Nullable Trino shared;

  private final int port = Ports.free();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final AtomicInteger catalogCount = new AtomicInteger();

  private Trino(Path directory) throws IOException {
    Path source = directory.resolve("TrinoMain.java");
    Files.write(source, Checkout.resource(Trino.class, "TrinoMain.java"));
    ProcessBuilder command =
        new ProcessBuilder(
            jdk25().resolve("bin/java").toString(),
            "-Xmx2g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-Djava.io.tmpdir=" + directory,
            "--add-modules=jdk.incubator.vector",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            source.toString(),
            Integer.toString(port));
    command.environment().put("CLASSPATH", MavenClasspath.resolve(Trino.class, "trino.xml"));
    ChildProcess process = ChildProcess.start(command, directory.resolve("trino.log"));
    process.await("Trino is ready", () -> process.log().contains("Trino is ready"));
  }

  /** The server of this JVM, started on first use. */
  public static synchronized Trino shared() {
    if (shared == null) {
      try {
        shared = new Trino(Checkout.newWorkDirectory("trino"));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot start Trino", e);
      }
    }
    return shared;
  }

  /** Adds an Iceberg catalog with these properties and returns its name. */
  public String newCatalog(Map<String, String> properties) {
    String name = "iceberg" + catalogCount.incrementAndGet();
    String assignments =
        properties.entrySet().stream()
            .map(entry -> "\"%s\" = '%s'".formatted(entry.getKey(), entry.getValue()))
            .collect(joining(", "));
    query(
        "system",
        "runtime",
        "CREATE CATALOG %s USING iceberg WITH (%s)".formatted(name, assignments));
    return name;
  }

  /**
   * The rows of a statement, with values as Trino's JSON has them: whole numbers are longs, arrays
   * and rows are lists, and binary values are Base64.
   */
  public List<List<Object>> query(String catalog, String schema, String sql) {
    List<List<Object>> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/statement"))
            .header("X-Trino-Catalog", catalog)
            .header("X-Trino-Schema", schema)
            .POST(BodyPublishers.ofString(sql));
    while (true) {
      JsonNode page = send(request);
      if (page.has("error")) {
        throw new IllegalStateException(
            "Trino failed on %s: %s".formatted(sql, page.at("/error/message").asText()));
      }
      for (JsonNode row : page.path("data")) {
        rows.add(JSON.convertValue(row, new TypeReference<List<Object>>() {}));
      }
      if (!page.has("nextUri")) {
        return rows;
      }
      request = HttpRequest.newBuilder(URI.create(page.get("nextUri").asText()));
    }
  }

  private JsonNode send(HttpRequest.Builder request) {
    HttpRequest asUser = request.header("X-Trino-User", "frazil").build();
    try {
      return JSON.readTree(http.sendAsync(asUser, BodyHandlers.ofString()).join().body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path jdk25() throws IOException {
    String named = System.getenv("JAVA25_HOME");
    if (named != null) {
      return Path.of(named);
    }
    try (Stream<Path> installed =
        Files.find(
            Path.of("/usr/lib/jvm"),
            1,
            (jdk, attributes) -> jdk.getFileName().toString().contains("-25-"))) {
      return installed
          .findFirst()
          .orElseThrow(() -> new IllegalStateException("Trino needs JDK 25: set JAVA25_HOME."));
    }
  }
}
