package io.frazil.wal.store;

import static io.frazil.wal.store.ObjectStoreException.cannot;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.NoSuchUploadException;

/** A multipart upload that holds one part in memory, or a single PUT if one part is all. */
final class S3Upload implements ObjectUpload {
  /** S3 wants 5 MiB or more, and some compatible stores want parts of equal size. */
  static final int PART_BYTES = 8 * 1024 * 1024;

  private final S3Client s3;
  private final String bucket;
  private final String key;
  private final ByteBuffer part = ByteBuffer.allocate(PART_BYTES);
  private final List<CompletedPart> sent = new ArrayList<>();
  private @Nullable String uploadId;

  S3Upload(S3Client s3, String bucket, String key) {
    this.s3 = s3;
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  public void write(ByteBuffer bytes) {
    for (int from = bytes.position(); from < bytes.limit(); ) {
      if (!part.hasRemaining()) {
        attempt("write", this::sendPart);
      }
      int count = Math.min(part.remaining(), bytes.limit() - from);
      part.put(bytes.slice(from, count));
      from += count;
    }
  }

  private void sendPart() {
    if (uploadId == null) {
      uploadId = s3.createMultipartUpload(create -> create.bucket(bucket).key(key)).uploadId();
    }
    int number = sent.size() + 1;
    String tag =
        s3.uploadPart(
                up -> up.bucket(bucket).key(key).uploadId(uploadId).partNumber(number), body())
            .eTag();
    sent.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
    part.clear();
  }

  private RequestBody body() {
    return BufferStream.body(part.slice(0, part.position()));
  }

  @Override
  public void complete() {
    attempt("write", this::sendRest);
  }

  private void sendRest() {
    if (uploadId == null) {
      s3.putObject(put -> put.bucket(bucket).key(key), body());
      return;
    }
    sendPart();
    s3.completeMultipartUpload(
        end -> end.bucket(bucket).key(key).uploadId(uploadId).multipartUpload(m -> m.parts(sent)));
    uploadId = null;
  }

  @Override
  public void close() {
    String unfinished = uploadId;
    uploadId = null;
    if (unfinished != null) {
      attempt("discard", () -> abort(s3, bucket, key, unfinished));
    }
  }

  static void abort(S3Client s3, String bucket, String key, String uploadId) {
    try {
      s3.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(uploadId));
    } catch (NoSuchUploadException alreadyGone) {
      // It was completed or aborted by a request whose answer was lost, or by a lifecycle rule.
    }
  }

  private void attempt(String action, Runnable requests) {
    try {
      requests.run();
    } catch (SdkException e) {
      throw cannot(action, "s3://" + bucket + "/" + key, e);
    }
  }
}
