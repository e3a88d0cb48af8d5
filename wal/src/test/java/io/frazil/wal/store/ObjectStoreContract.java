package io.frazil.wal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

abstract class ObjectStoreContract {
  /** More than one part of a multipart upload. */
  private static final int LARGE = 9 * 1024 * 1024;

  ObjectStore store;

  abstract StoreConfig newStorage();

  @BeforeEach
  void open() {
    store = ObjectStores.open(newStorage());
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void joinsPartsAndLeavesThemAsTheyWere() {
    ByteBuffer heap = bytes("..hello").position(2).asReadOnlyBuffer();
    ByteBuffer direct = ByteBuffer.allocateDirect(6).put(bytes(" world")).flip();

    store.put("a/b", heap, bytes(""), direct);

    assertThat(store.getAll("a/b")).contains(bytes("hello world"));
    assertThat(store.get("a/b", 3, 5)).isEqualTo(bytes("lo wo"));
    assertThat(store.get("a/b", 3, 0)).isEqualTo(bytes(""));
    assertThat(heap).isEqualTo(bytes("hello"));
    assertThat(direct).isEqualTo(bytes(" world"));
  }

  @Test
  void aSecondPutReplacesTheFirst() {
    store.put("a", bytes("a long first"));
    store.put("a", bytes("second"));

    assertThat(store.getAll("a")).contains(bytes("second"));
  }

  @Test
  void tellsAMissingObjectFromAShortOne() {
    store.put("short", bytes("abc"));

    assertThat(store.getAll("missing")).isEmpty();
    assertThatThrownBy(() -> store.get("missing", 0, 1))
        .isInstanceOf(ObjectNotFoundException.class)
        .hasMessageContaining("wal/missing");
    assertThatThrownBy(() -> store.get("short", 1, 3)).isInstanceOf(ObjectTruncatedException.class);
    assertThatThrownBy(() -> store.get("short", 5, 1)).isInstanceOf(ObjectTruncatedException.class);
  }

  @Test
  void listsByPrefix() {
    store.put("a/1", bytes("x"));
    store.put("a/deep/2", bytes("xx"));
    store.put("ab/3", bytes("xxx"));

    assertThat(listing("a/")).containsExactlyInAnyOrder("a/1 1", "a/deep/2 2");
    assertThat(listing("")).hasSize(3);
    assertThat(listing("none/")).isEmpty();
  }

  @Test
  void deletesAnyNumberOfKeysPresentOrNot() {
    List<String> keys = new ArrayList<>();
    for (int i = 0; i < 1001; i++) {
      keys.add("k" + i);
    }
    Stream.of("k0", "k1000", "kept").forEach(key -> store.put(key, bytes("x")));

    assertThat(store.delete(keys)).isEmpty();
    assertThat(store.delete(List.of())).isEmpty();
    assertThat(listing("")).containsExactly("kept 1");
  }

  @Test
  void anUploadAppearsWholeWhenItCompletes() {
    byte[] content = new byte[LARGE];
    new Random(1).nextBytes(content);

    try (ObjectUpload upload = store.upload("large")) {
      upload.write(ByteBuffer.wrap(content, 0, 1000));
      upload.write(ByteBuffer.wrap(content, 1000, LARGE - 1000));
      assertThat(store.getAll("large")).isEmpty();
      upload.complete();
    }
    try (ObjectUpload upload = store.upload("small")) {
      upload.write(bytes("abc"));
      upload.complete();
    }

    assertThat(store.get("large", 0, LARGE)).isEqualTo(ByteBuffer.wrap(content));
    assertThat(listing("")).containsExactlyInAnyOrder("large " + LARGE, "small 3");
  }

  @Test
  void anUploadThatIsGivenUpLeavesNothing() {
    try (ObjectUpload upload = store.upload("large")) {
      upload.write(ByteBuffer.allocate(LARGE));
    }

    assertThat(listing("")).isEmpty();
  }

  @Test
  void discardsOnlyUploadsFromBeforeTheCutoff() {
    Instant now = Instant.now();
    try (ObjectUpload running = store.upload("running")) {
      running.write(ByteBuffer.allocate(LARGE));
      store.discardUnfinishedUploads(now.minus(Duration.ofDays(1)));
      running.complete();
    }
    ObjectUpload crashed = store.upload("crashed");
    crashed.write(ByteBuffer.allocate(LARGE));

    store.discardUnfinishedUploads(now.plus(Duration.ofDays(1)));

    assertThatThrownBy(crashed::complete).isInstanceOf(ObjectStoreException.class);
    assertThat(listing("")).containsExactly("running " + LARGE);
  }

  List<String> listing(String prefix) {
    try (Stream<StoredObject> objects = store.list(prefix)) {
      return objects.map(object -> object.key() + " " + object.size()).toList();
    }
  }

  static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }
}
