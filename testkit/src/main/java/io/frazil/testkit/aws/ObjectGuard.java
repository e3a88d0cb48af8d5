package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.frazil.testkit.S3Server;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Stands in front of the test S3 server with IAM's rules, and those of table buckets. */
final class ObjectGuard {
  static final String TABLE_SUFFIX = "--table-s3";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final List<String> REQUEST_HEADERS =
      List.of("range", "if-none-match", "if-match", "content-md5", "content-type");
  private static final List<String> RESPONSE_HEADERS =
      List.of("etag", "content-range", "last-modified", "content-type", "content-length");
  private static final Pattern DELETED_KEY = Pattern.compile("<Key>(.*?)</Key>");

  private final Iam iam;
  private final String tableBucketArn;

  ObjectGuard(Iam iam, String tableBucketArn) {
    this.iam = iam;
    this.tableBucketArn = tableBucketArn;
  }

  Answer serve(Call call) {
    String[] path = call.rawPath.substring(1).split("/", 2);
    String bucket = path[0];
    String key = path.length == 1 ? "" : path[1];
    boolean tableFiles = bucket.endsWith(TABLE_SUFFIX);
    Iam.Caller caller = iam.authenticate(call, FakeAws.REGION, "s3");
    if (tableFiles) {
      guardTable(call, caller, bucket.replace(TABLE_SUFFIX, ""), key);
    } else {
      guardBucket(call, caller, "arn:aws:s3:::" + bucket, key);
    }
    HttpResponse<byte[]> response = forward(call);
    if (response.statusCode() == 404
        && isRead(call)
        && (tableFiles || !caller.may("s3:ListBucket", "arn:aws:s3:::" + bucket))) {
      return new Refusal(403, "AccessDenied", "Access Denied").asS3();
    }
    return relay(response, response.body());
  }

  static Answer relay(HttpResponse<byte[]> response, byte[] body) {
    Map<String, String> headers = new HashMap<>();
    RESPONSE_HEADERS.forEach(
        name -> response.headers().firstValue(name).ifPresent(value -> headers.put(name, value)));
    return new Answer(response.statusCode(), headers, body);
  }

  private void guardTable(Call call, Iam.Caller caller, String tableId, String key) {
    boolean deletes = call.method.equals("DELETE") && !call.query().containsKey("uploadId");
    if (key.isEmpty()
        || deletes
        || call.headers.containsKey("x-amz-copy-source")
        || (!isRead(call) && call.headers.containsKey("if-match"))) {
      throw new Refusal(405, "MethodNotAllowed", "A table's files do not allow this method.");
    }
    caller.needs(
        isRead(call) ? "s3tables:GetTableData" : "s3tables:PutTableData",
        tableBucketArn + "/table/" + tableId);
  }

  private static void guardBucket(Call call, Iam.Caller caller, String bucket, String key) {
    Map<String, String> query = call.query();
    if (query.containsKey("delete")) {
      DELETED_KEY
          .matcher(call.text())
          .results()
          .forEach(each -> caller.needs("s3:DeleteObject", bucket + "/" + each.group(1)));
    } else if (key.isEmpty()) {
      caller.needs(
          query.containsKey("uploads") ? "s3:ListBucketMultipartUploads" : "s3:ListBucket", bucket);
    } else if (call.method.equals("DELETE")) {
      caller.needs(
          query.containsKey("uploadId") ? "s3:AbortMultipartUpload" : "s3:DeleteObject",
          bucket + "/" + key);
    } else {
      caller.needs(isRead(call) ? "s3:GetObject" : "s3:PutObject", bucket + "/" + key);
    }
  }

  private static boolean isRead(Call call) {
    return call.method.equals("GET") || call.method.equals("HEAD");
  }

  /** Signs the request anew, since the server behind knows one pair of keys. */
  static HttpResponse<byte[]> forward(Call call) {
    URI server = S3Server.shared().endpoint();
    byte[] body =
        call.header("x-amz-content-sha256").startsWith("STREAMING")
            ? unchunk(call.body)
            : call.body;
    String payload = SigV4.sha256(body);
    SortedMap<String, String> headers = new TreeMap<>();
    headers.put("x-amz-date", call.header("x-amz-date"));
    headers.put("x-amz-content-sha256", payload);
    var request =
        HttpRequest.newBuilder(
                URI.create(
                    server + call.rawPath + (call.rawQuery.isEmpty() ? "" : "?") + call.rawQuery))
            .method(call.method, BodyPublishers.ofByteArray(body));
    headers.forEach(request::header);
    REQUEST_HEADERS.stream()
        .filter(call.headers::containsKey)
        .forEach(name -> request.header(name, call.header(name)));
    headers.put("host", server.getAuthority());
    String scope = SigV4.of(call).scope().replace("/s3express/", "/s3/");
    request.header(
        "Authorization",
        "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s"
            .formatted(
                S3Server.ACCESS_KEY,
                scope,
                String.join(";", headers.keySet()),
                SigV4.sign(S3Server.SECRET_KEY, scope, call, call.rawPath, headers, payload)));
    return HTTP.sendAsync(request.build(), BodyHandlers.ofByteArray()).join();
  }

  /** Each chunk is its size in hexadecimal, perhaps a signature, and the data, on two lines. */
  private static byte[] unchunk(byte[] chunked) {
    String text = new String(chunked, ISO_8859_1);
    var data = new ByteArrayOutputStream();
    for (int at = 0; ; ) {
      int end = text.indexOf("\r\n", at);
      int size = Integer.parseInt(text.substring(at, end).split(";", -1)[0], 16);
      if (size == 0) {
        return data.toByteArray();
      }
      data.write(chunked, end + 2, size);
      at = end + 2 + size + 2;
    }
  }
}
