package io.frazil.protocol.api;

import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ApiError;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns failures into what a client is told. */
public final class ApiErrors {
  private static final Logger LOG = LoggerFactory.getLogger(ApiErrors.class);

  /** Messages quote what the client sent, and a protocol string holds at most 32,767 bytes. */
  private static final int MAX_MESSAGE_CHARS = 2000;

  private ApiErrors() {}

  /** Kafka's exceptions keep their code and message. Any other is our fault, and is logged. */
  public static ApiError of(Throwable failure) {
    Throwable cause = Errors.maybeUnwrapException(failure);
    if (!(cause instanceof ApiException)) {
      LOG.error("A Kafka request failed unexpectedly", cause);
      return new ApiError(Errors.UNKNOWN_SERVER_ERROR, "The broker failed. Its log says why.");
    }
    String message = cause.getMessage();
    if (message != null && message.length() > MAX_MESSAGE_CHARS) {
      message = message.substring(0, MAX_MESSAGE_CHARS) + "...";
    }
    return new ApiError(Errors.forException(cause), message);
  }
}
