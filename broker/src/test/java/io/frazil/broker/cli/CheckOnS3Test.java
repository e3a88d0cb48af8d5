package io.frazil.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.S3Server;
import io.frazil.testkit.aws.QuirkyS3;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.ObjectStores;
import io.frazil.wal.store.StoreConfig;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One set of settings serves the log and table files, and a check writes both. */
class CheckOnS3Test {
  private static final String KEY = "arn:aws:kms:us-east-1:111122223333:key/1234abcd";

  private final QuirkyS3 s3 = new QuirkyS3();
  private final String bucket = S3Server.shared().newBucket();
  private final Map<String, String> settings = new HashMap<>();
  @TempDir Path data;

  @BeforeEach
  void configure() {
    settings.put("storage.url", "s3://" + bucket + "/frazil");
    settings.put("storage.s3.endpoint", s3.endpoint().toString());
    settings.put("metadata.url", "jdbc:sqlite:" + data.resolve("metadata.db"));
  }

  @AfterEach
  void stop() {
    s3.close();
  }

  @Test
  void passesOnAStoreThatKnowsOnlyMd5AndLeavesNothing() {
    s3.refuse(QuirkyS3.OLD_CHECKSUMS);
    settings.put("storage.s3.region", "auto");

    Check.run(data, settings).passed();

    assertThat(s3.calls())
        .anyMatch(call -> call.path().endsWith(".parquet"))
        .allMatch(call -> call.header("authorization").contains("/auto/s3/"));
    try (ObjectStore everything = ObjectStores.open(StoreConfig.from(settings, data), "")) {
      // The test server keeps a marker for each folder.
      assertThat(everything.list(""))
          .allMatch(object -> object.key().isEmpty() || object.key().endsWith("/"));
    }
  }

  @Test
  void passesOnADirectoryBucketAndNamesItsOneAction() {
    settings.put("storage.url", "s3://" + S3Server.shared().newBucket("lake--use1-az4--x-s3"));
    Check.run(data, settings).passed();

    s3.refuse(call -> Optional.of("403 AccessDenied"));
    assertThat(Check.run(data, settings).lines("FAIL"))
        .isNotEmpty()
        .allMatch(line -> line.contains("Allow s3express:CreateSession on"));
  }

  @Test
  void tableFilesRideOutSlowDown() {
    Set<String> slowed = ConcurrentHashMap.newKeySet();
    s3.refuse(
        call ->
            Optional.of("503 SlowDown")
                .filter(unused -> call.path().endsWith(".parquet") && slowed.add(call.method())));

    Check.run(data, settings).passed();

    assertThat(slowed).contains("PUT", "GET", "DELETE");
  }

  @Test
  void passesOnlyWithTheKmsKeyThatTheBucketDemands() {
    s3.refuse(QuirkyS3.demandingKmsKey(KEY));
    assertThat(Check.run(data, settings).failure())
        .startsWith("storage put: Allow s3:PutObject on arn:aws:s3:::" + bucket + "/frazil/*.");

    settings.put("storage.s3.kms.key", KEY);
    Check.run(data, settings).passed();
  }

  @Test
  void tellsOtherRefusalsFromAMissingPermission() {
    Map.of(
            "403 InvalidAccessKeyId",
            "AWS_ACCESS_KEY_ID",
            "400 AuthorizationHeaderMalformed",
            "storage.s3.region",
            "404 NoSuchBucket",
            "storage.url")
        .forEach(
            (refusal, remedy) -> {
              s3.refuse(call -> Optional.of(refusal));
              assertThat(Check.run(data, settings).lines("FAIL"))
                  .isNotEmpty()
                  .allMatch(line -> line.contains(remedy) && !line.contains("Allow"));
            });
  }
}
