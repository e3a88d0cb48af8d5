package io.frazil.testkit.aws;

import java.util.Map;

/** An error that a service answers with. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;
  final String type;

  Refusal(int status, String type, String message) {
    super(message);
    this.status = status;
    this.type = type;
  }

  static Refusal badRequest(String message) {
    return new Refusal(400, "bad_request", message);
  }

  /** Whether it is a client's mistake, rather than an absence, a lost race or throttling. */
  boolean isClientsFault() {
    return status != 404 && status != 409 && !isThrottling();
  }

  Answer asIceberg() {
    return isThrottling()
        ? asAwsJson()
        : Answer.text(
            status,
            Map.of(),
            Answer.toJson(
                Map.of("error", Map.of("code", status, "type", type, "message", message()))));
  }

  Answer asAwsJson() {
    return Answer.text(
        status, Map.of("x-amzn-ErrorType", type), Answer.toJson(Map.of("message", message())));
  }

  Answer asS3() {
    return Answer.text(status, Map.of(), xml());
  }

  Answer asSts() {
    return Answer.text(status, Map.of(), "<ErrorResponse>" + xml() + "</ErrorResponse>");
  }

  private String xml() {
    return "<Error><Code>%s</Code><Message>%s</Message></Error>".formatted(type, message());
  }

  private boolean isThrottling() {
    return status == 429 || type.equals("ThrottlingException");
  }

  private String message() {
    return String.valueOf(getMessage());
  }
}
