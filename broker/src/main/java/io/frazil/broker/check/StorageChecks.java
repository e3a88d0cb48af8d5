package io.frazil.broker.check;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.frazil.broker.check.Finding.Verdict;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.ObjectStores;
import io.frazil.wal.store.ObjectUpload;
import io.frazil.wal.store.StoreConfig;
import io.frazil.wal.store.StoredObject;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Sends each kind of request that the log sends. It works beside the log's folder, since an object
 * in that would make a new cluster take the store for another's.
 */
record StorageChecks(Checklist list, StoreConfig config, AwsNeeds needs) {
  private static final String FOLDER = "check";
  private static final String KEY = "probe";
  private static final String CONTENT = "Written by frazil check. It may be deleted.\n";

  /**
   * What later checks can count on.
   *
   * @param readable objects can be read and listed
   * @param writable objects can be written, read back and deleted
   */
  record Abilities(boolean readable, boolean writable) {
    static final Abilities NONE = new Abilities(false, false);
  }

  Abilities run() {
    return config.isS3() ? inBucket() : inDirectory(Path.of(config.url()));
  }

  private Abilities inBucket() {
    Optional<ObjectStore> opened =
        list.obtain(
            "storage",
            needs.onObjects(),
            () -> ObjectStores.open(config, FOLDER),
            unused -> config.url().toString());
    if (opened.isEmpty()) {
      return Abilities.NONE;
    }
    try (ObjectStore store = opened.get()) {
      return tryRequests(store);
    }
  }

  private Abilities inDirectory(Path directory) {
    Optional<Scratch> made =
        list.obtain(
            "storage",
            needs.onObjects(),
            () -> {
              for (String folder : List.of(ObjectStores.LOG_FOLDER, "tables")) {
                Path used = directory.resolve(folder);
                if (Files.exists(used) && !Files.isWritable(used)) {
                  throw new Problem("This user may not write %s.".formatted(used));
                }
              }
              return Scratch.near(directory);
            },
            unused -> directory.toString());
    if (made.isEmpty()) {
      return Abilities.NONE;
    }
    try (Scratch scratch = made.get();
        ObjectStore store = ObjectStores.open(StoreConfig.directory(scratch.directory()))) {
      return tryRequests(store);
    }
  }

  private Abilities tryRequests(ObjectStore store) {
    boolean put =
        list.require(
            "storage put",
            needs.onContent("s3:PutObject", "kms:GenerateDataKey"),
            () -> put(store));
    boolean listed =
        list.require("storage list", needs.onBucket("s3:ListBucket"), () -> listAll(store, put));
    if (!put) {
      list.skip("storage", "Reading, uploading in parts and deleting need an object to work on.");
      return new Abilities(listed, false);
    }
    boolean read =
        list.require(
            "storage get", needs.onContent("s3:GetObject", "kms:Decrypt"), () -> getRange(store));
    if (config.isS3()) {
      tryMultipart(store);
    }
    boolean deleted = list.require("storage delete", needs.onObjects(), () -> delete(store));
    return new Abilities(listed && read, read && deleted);
  }

  private void tryMultipart(ObjectStore store) {
    Needs toUpload = needs.onContent("s3:PutObject", "kms:GenerateDataKey", "kms:Decrypt");
    boolean uploaded = list.require("storage multipart", toUpload, () -> uploadInParts(store));
    boolean listed =
        list.require(
            "storage uploads",
            needs.onBucket("s3:ListBucketMultipartUploads"),
            () -> listUploads(store));
    if (uploaded
        && !list.require(
            "storage abort",
            needs.onObjects("s3:AbortMultipartUpload"),
            () -> abort(store, listed))) {
      list.report(
          Verdict.NOTE,
          "storage abort",
          "An unfinished upload of %s%s is left. The first check that may abort it will."
              .formatted(store, KEY));
    }
  }

  private static String put(ObjectStore store) {
    store.put(KEY, US_ASCII.encode(CONTENT));
    return "Wrote an object.";
  }

  private static String listAll(ObjectStore store, boolean written) {
    try (Stream<StoredObject> objects = store.list("")) {
      if (objects.noneMatch(object -> object.key().equals(KEY)) && written) {
        throw new Problem(
            "The listing lacks an object that was just written. Frazil needs a store that is strongly consistent.");
      }
    }
    return "Listed objects.";
  }

  private static String getRange(ObjectStore store) {
    if (!store.get(KEY, 3, 8).equals(US_ASCII.encode(CONTENT).slice(3, 8))) {
      throw new Problem("A range of an object came back with other bytes than were written.");
    }
    return "Read a range back.";
  }

  private static String uploadInParts(ObjectStore store) {
    try (ObjectUpload upload = store.upload(KEY)) {
      upload.write(ByteBuffer.allocate(ObjectStores.PART_BYTES + 1));
      upload.complete();
    }
    return "Wrote an object in two parts.";
  }

  private static String listUploads(ObjectStore store) {
    store.discardUnfinishedUploads(Instant.MIN);
    return "Listed unfinished uploads.";
  }

  private static String abort(ObjectStore store, boolean alsoEarlierOnes) {
    if (alsoEarlierOnes) {
      store.discardUnfinishedUploads(Instant.MAX);
    }
    try (ObjectUpload upload = store.upload(KEY)) {
      upload.write(ByteBuffer.allocate(ObjectStores.PART_BYTES + 1));
    }
    return "Aborted an upload.";
  }

  private String delete(ObjectStore store) {
    if (!store.delete(List.of(KEY)).isEmpty()) {
      throw new Problem(
          "%s The store refused, for a reason that is logged, so %s%s is left. The next check uses it again."
              .formatted(Diagnosis.allow(needs.onObjects("s3:DeleteObject")), store, KEY));
    }
    return "Deleted the object.";
  }
}
