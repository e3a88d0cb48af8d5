package io.frazil.wal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.frazil.testkit.FaultProxy;
import io.frazil.testkit.FaultProxy.Fault;
import io.frazil.testkit.S3Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class S3StoreTest extends ObjectStoreContract {
  private final S3Server server = S3Server.shared();

  @Override
  StoreConfig newStorage() {
    return storage(server.newBucket() + "/some/prefix/", server.endpoint());
  }

  @Test
  void aMissingBucketIsAnErrorAndNotAnEmptyStore() {
    try (ObjectStore missing = ObjectStores.open(storage("no-such-bucket", server.endpoint()))) {
      assertThatThrownBy(() -> missing.getAll("a"))
          .isExactlyInstanceOf(ObjectStoreException.class)
          .hasMessageContaining("s3://no-such-bucket/wal/a");
    }
  }

  @Test
  void ridesOutOneFailureAndReportsAnOutage() {
    try (FaultProxy proxy = FaultProxy.start(server.endpoint());
        ObjectStore flaky = ObjectStores.open(storage(server.newBucket(), proxy.endpoint()))) {
      proxy.injectOnce(Fault.FAIL_AFTER, request -> true);
      flaky.put("a", bytes("sent "), bytes("twice"));
      assertThat(flaky.getAll("a")).contains(bytes("sent twice"));

      proxy.down();
      assertThatThrownBy(() -> flaky.getAll("a")).isExactlyInstanceOf(ObjectStoreException.class);
      assertThat(flaky.delete(List.of("a"))).containsExactly("a");
    }
  }

  @Test
  void findsTheErrorsInsideASuccessfulDelete() throws IOException {
    HttpServer scripted =
        answering(
            query ->
                "<DeleteResult><Error><Key>wal/b</Key><Code>AccessDenied</Code></Error></DeleteResult>");
    try (ObjectStore partly = storeOn(scripted)) {
      assertThat(partly.delete(List.of("a", "b"))).containsExactly("b");
    } finally {
      scripted.stop(0);
    }
  }

  @Test
  void followsAListingOverItsPages() throws IOException {
    String page =
        "<ListBucketResult>%s<Contents><Key>wal/%s</Key><Size>1</Size>"
            + "<LastModified>2026-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>";
    HttpServer scripted =
        answering(
            query ->
                query.contains("continuation-token=more")
                    ? page.formatted("", "b")
                    : page.formatted("<NextContinuationToken>more</NextContinuationToken>", "a"));
    try (ObjectStore paged = storeOn(scripted)) {
      assertThat(paged.list("")).map(StoredObject::key).containsExactly("a", "b");
    } finally {
      scripted.stop(0);
    }
  }

  private static HttpServer answering(Function<String, String> bodyForQuery) throws IOException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    http.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          byte[] body = bodyForQuery.apply(exchange.getRequestURI().getQuery()).getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    http.start();
    return http;
  }

  private static ObjectStore storeOn(HttpServer http) {
    return ObjectStores.open(
        storage("bucket", URI.create("http://127.0.0.1:" + http.getAddress().getPort())));
  }

  private static StoreConfig storage(String bucketAndPrefix, URI endpoint) {
    return new StoreConfig(
        URI.create("s3://" + bucketAndPrefix),
        Optional.of(endpoint),
        Optional.empty(),
        Optional.empty());
  }
}
