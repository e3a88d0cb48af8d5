package io.frazil.testkit.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A request's Signature Version 4, computed without the SDK whose work it checks.
 *
 * @param scope date, region, service and {@code aws4_request}, with slashes between
 */
record SigV4(String accessKey, String scope, String signedHeaders, String signature) {
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=([^/]+)/(\\d{8}/[^/]+/[^/]+/aws4_request), ?"
              + "SignedHeaders=([^,]+), ?Signature=(\\w+)");

  static SigV4 of(Call call) {
    Matcher parts = AUTHORIZATION.matcher(call.header("Authorization"));
    if (!parts.matches()) {
      throw new Refusal(403, "MissingAuthenticationToken", "The request is not signed.");
    }
    return new SigV4(parts.group(1), parts.group(2), parts.group(3), parts.group(4));
  }

  void verify(Call call, String secret, String region, String service) {
    SortedMap<String, String> headers = new TreeMap<>();
    Arrays.stream(signedHeaders.split(";", -1))
        .forEach(name -> headers.put(name, call.header(name)));
    // S3 signs the path as sent, and takes the client's word for a body that is streamed.
    boolean s3 = service.equals("s3");
    String path = s3 ? call.rawPath : encode(call.rawPath).replace("%2F", "/");
    String payload = s3 ? call.header("x-amz-content-sha256") : sha256(call.body);
    if (!scope.endsWith("/" + region + "/" + service + "/aws4_request")
        || !headers.containsKey("host")
        || !signature.equals(sign(secret, scope, call, path, headers, payload))) {
      throw new Refusal(
          403,
          "SignatureDoesNotMatch",
          "The signature is not one for %s in %s.".formatted(service, region));
    }
  }

  static String sign(
      String secret,
      String scope,
      Call call,
      String path,
      SortedMap<String, String> headers,
      String payloadHash) {
    String canonical =
        String.join(
            "\n",
            call.method,
            path,
            canonicalQuery(call.query()),
            headers.entrySet().stream()
                .map(h -> h.getKey() + ":" + h.getValue().strip().replaceAll(" +", " ") + "\n")
                .collect(joining()),
            String.join(";", headers.keySet()),
            payloadHash);
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = hmac(key, part);
    }
    String date = call.header("x-amz-date");
    String summary =
        String.join("\n", "AWS4-HMAC-SHA256", date, scope, sha256(canonical.getBytes(UTF_8)));
    return HexFormat.of().formatHex(hmac(key, summary));
  }

  static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String canonicalQuery(Map<String, String> sorted) {
    return sorted.entrySet().stream()
        .map(field -> encode(field.getKey()) + "=" + encode(field.getValue()))
        .collect(joining("&"));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  private static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
