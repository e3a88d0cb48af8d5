package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in front of the {@link S3Server} with rules that it lacks. A bucket whose name ends in
 * {@code --x-s3} gets those of a directory bucket; a test adds others with {@link #refuse}.
 */
public final class QuirkyS3 implements AutoCloseable {
  /** A store that refuses CRC32 on objects, and wants an MD5 with DeleteObjects. */
  public static final Function<Request, Optional<String>> OLD_CHECKSUMS =
      call ->
          call.path().endsWith("?delete")
              ? Optional.of("400 MissingContentMD5")
                  .filter(unused -> call.header("content-md5").isEmpty())
              : Optional.of("501 NotImplemented")
                  .filter(
                      unused ->
                          call.headers().keySet().stream()
                              .anyMatch(name -> name.matches("x-amz-(.*checksum.*|trailer)")));

  private static final String SESSION_TOKEN = "session-token";
  private static final Pattern PART = Pattern.compile("partNumber=(\\d+)&uploadId=([^&]+)");
  private static final Pattern ENTRY = Pattern.compile("<Contents>.*?</Contents>");

  /**
   * A request.
   *
   * @param path with its query
   * @param headers by their names in lower case
   */
  public record Request(String method, String path, Map<String, String> headers) {
    /** Empty if it is absent. */
    public String header(String name) {
      return headers.getOrDefault(name, "");
    }

    /** Whether it is a PUT of a whole object, or the start of a multipart upload. */
    public boolean beginsObject() {
      return method.equals("PUT")
          ? !path.contains("?")
          : method.equals("POST") && path.endsWith("?uploads");
    }
  }

  private final Queue<Request> calls = new ConcurrentLinkedQueue<>();
  private final Map<String, Integer> lastParts = new ConcurrentHashMap<>();
  private volatile Function<Request, Optional<String>> rule = call -> Optional.empty();
  private final HttpServer server;

  public QuirkyS3() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  /** A bucket whose policy demands this key on each new object. No other request may name it. */
  public static Function<Request, Optional<String>> demandingKmsKey(String key) {
    return call -> {
      boolean named =
          call.header("x-amz-server-side-encryption").equals("aws:kms")
              && call.header("x-amz-server-side-encryption-aws-kms-key-id").equals(key);
      return Optional.of(named ? "400 InvalidArgument" : "403 AccessDenied")
          .filter(unused -> named != call.beginsObject());
    };
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** From now on, answers with the status and code that the rule gives, as in "503 SlowDown". */
  public void refuse(Function<Request, Optional<String>> rule) {
    this.rule = rule;
  }

  public List<Request> calls() {
    return List.copyOf(calls);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      answer(new Call(exchange)).sendTo(exchange);
    }
  }

  private Answer answer(Call raw) {
    var call =
        new Request(
            raw.method,
            raw.rawPath + (raw.rawQuery.isEmpty() ? "" : "?") + raw.rawQuery,
            raw.headers.keySet().stream()
                .collect(toMap(name -> name.toLowerCase(Locale.ROOT), raw::header)));
    calls.add(call);
    boolean directory = call.path().matches("/[^/?]+--x-s3([/?].*)?");
    Optional<String> refusal =
        rule.apply(call).or(() -> directory ? brokenRuleOfDirectory(call) : Optional.empty());
    if (refusal.isPresent()) {
      String[] parts = refusal.get().split(" ", 2);
      return new Refusal(Integer.parseInt(parts[0]), parts[1], parts[1]).asS3();
    }
    if (directory && call.path().endsWith("?session")) {
      return newSession();
    }
    HttpResponse<byte[]> response = ObjectGuard.forward(raw);
    return ObjectGuard.relay(
        response, directory ? reverseListing(response.body()) : response.body());
  }

  private Optional<String> brokenRuleOfDirectory(Request call) {
    if (call.path().endsWith("?session")) {
      return Optional.empty();
    }
    if (!call.header("x-amz-s3session-token").equals(SESSION_TOKEN)
        || !call.header("authorization").contains("/s3express/")) {
      return Optional.of("403 AccessDenied");
    }
    if (call.path().contains("prefix=") && !call.path().matches(".*prefix=([^&]*%2F)?(&.*)?")) {
      return Optional.of("400 InvalidRequest");
    }
    Matcher part = PART.matcher(call.path());
    if (part.find()) {
      int number = Integer.parseInt(part.group(1));
      if (number > lastParts.getOrDefault(part.group(2), 0) + 1) {
        return Optional.of("400 InvalidPartOrder");
      }
      lastParts.merge(part.group(2), number, Math::max);
    }
    return Optional.empty();
  }

  /** The session has the keys that the server behind knows. */
  private static Answer newSession() {
    return Answer.text(
        200,
        Map.of(),
        """
        <CreateSessionResult><Credentials><SessionToken>%s</SessionToken>\
        <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>\
        <Expiration>%s</Expiration></Credentials></CreateSessionResult>\
        """
            .formatted(
                SESSION_TOKEN,
                S3Server.ACCESS_KEY,
                S3Server.SECRET_KEY,
                Instant.now().plusSeconds(300)));
  }

  private static byte[] reverseListing(byte[] answer) {
    String text = new String(answer, ISO_8859_1);
    Deque<String> entries =
        new ArrayDeque<>(ENTRY.matcher(text).results().map(MatchResult::group).toList());
    return ENTRY
        .matcher(text)
        .replaceAll(unused -> Matcher.quoteReplacement(entries.removeLast()))
        .getBytes(ISO_8859_1);
  }
}
