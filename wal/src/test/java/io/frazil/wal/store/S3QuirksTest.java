package io.frazil.wal.store;

import static io.frazil.wal.store.ObjectStoreContract.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.testkit.S3Server;
import io.frazil.testkit.aws.QuirkyS3;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

class S3QuirksTest {
  private static final String KEY = "arn:aws:kms:us-east-1:111122223333:key/1234abcd";
  private static final String DIRECTORY_BUCKET = "log--use1-az4--x-s3";
  private static final int LARGE = ObjectStores.PART_BYTES + 1;

  private final QuirkyS3 s3 = new QuirkyS3();

  @AfterEach
  void stop() {
    s3.close();
  }

  @Test
  void everyRequestRidesOutSlowDown() {
    Set<String> slowed = ConcurrentHashMap.newKeySet();
    s3.refuse(
        call ->
            Optional.of("503 SlowDown").filter(unused -> slowed.add(call.method() + call.path())));

    useEveryRequest(S3Server.shared().newBucket(), Map.of());

    assertThat(slowed).anyMatch(request -> request.contains("partNumber=2"));
  }

  @Test
  void backsOffAndThenReportsLastingSlowDown() {
    s3.refuse(call -> Optional.of("503 SlowDown"));
    try (ObjectStore store = ObjectStores.open(config("busy", Map.of()))) {
      long start = System.nanoTime();
      assertThatThrownBy(() -> store.put("a", bytes("a"))).hasMessageContaining("SlowDown");

      assertThat(s3.calls()).hasSize(5);
      assertThat(System.nanoTime() - start)
          .as("the least that the waits take")
          .isGreaterThan(1_800_000_000L);
    }
  }

  @Test
  void worksWithAStoreThatKnowsOnlyMd5() {
    s3.refuse(QuirkyS3.OLD_CHECKSUMS);
    useEveryRequest(S3Server.shared().newBucket(), Map.of(StoreConfig.S3_REGION, "auto"));

    assertThat(s3.calls()).allMatch(call -> call.header("authorization").contains("/auto/s3/"));
  }

  @Test
  void namesTheKmsKeyOnEachNewObject() {
    s3.refuse(QuirkyS3.demandingKmsKey(KEY));
    useEveryRequest(S3Server.shared().newBucket(), Map.of(StoreConfig.KMS_KEY, KEY));
  }

  @Test
  void usesADirectoryBucketThroughOneSession() {
    useEveryRequest(S3Server.shared().newBucket(DIRECTORY_BUCKET), Map.of());

    assertThat(s3.calls()).filteredOn(call -> call.path().endsWith("?session")).hasSize(1);
  }

  @Test
  void neverPutsADirectoryBucketInThePathOfANamedHost() {
    StoreConfig config =
        config(DIRECTORY_BUCKET, Map.of(StoreConfig.S3_ENDPOINT, "http://localhost:1"));
    try (S3Client client = S3Clients.open(config)) {
      assertThat(client.utilities().getUrl(url -> url.bucket(DIRECTORY_BUCKET).key("a")))
          .hasToString("http://" + DIRECTORY_BUCKET + ".localhost:1/a");
    }
  }

  @Test
  void anUploadThatIsAlreadyGoneCountsAsDiscarded() {
    s3.refuse(
        call -> Optional.of("404 NoSuchUpload").filter(unused -> call.method().equals("DELETE")));
    try (ObjectStore store = ObjectStores.open(config(S3Server.shared().newBucket(), Map.of()));
        ObjectUpload upload = store.upload("a")) {
      upload.write(ByteBuffer.allocate(LARGE));
    }
    assertThat(s3.calls()).last().matches(call -> call.method().equals("DELETE"));
  }

  private void useEveryRequest(String bucket, Map<String, String> settings) {
    try (ObjectStore store = ObjectStores.open(config(bucket, settings))) {
      store.put("a/small", bytes("hello"));
      try (ObjectUpload upload = store.upload("a/large")) {
        upload.write(ByteBuffer.allocate(LARGE));
        upload.complete();
      }
      store.discardUnfinishedUploads(Instant.EPOCH);

      assertThat(store.get("a/small", 1, 3)).isEqualTo(bytes("ell"));
      assertThat(store.getAll("a/small")).contains(bytes("hello"));
      try (Stream<StoredObject> objects = store.list("a/")) {
        assertThat(objects).map(StoredObject::size).containsExactlyInAnyOrder(5L, (long) LARGE);
      }
      assertThat(store.delete(List.of("a/small", "a/large", "a/missing"))).isEmpty();
      assertThat(store.getAll("a/large")).isEmpty();
    }
  }

  private StoreConfig config(String bucket, Map<String, String> overrides) {
    var settings = new HashMap<>(overrides);
    settings.put(StoreConfig.URL, "s3://" + bucket + "/frazil");
    settings.putIfAbsent(StoreConfig.S3_ENDPOINT, s3.endpoint().toString());
    return StoreConfig.from(settings, Path.of("unused"));
  }
}
