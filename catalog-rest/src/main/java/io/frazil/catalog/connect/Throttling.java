package io.frazil.catalog.connect;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.frazil.catalog.profile.Profile;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Sends a throttled request again, which is safe because it was not carried out. Iceberg takes
 * Glue's way of throttling for a malformed request.
 */
final class Throttling {
  /** One try of a request, which reports the headers of its answer and then any error. */
  interface Attempt<T> {
    T send(ErrorHandler errors, Consumer<Map<String, String>> responseHeaders);
  }

  /** Brief: past this, the compactor backs off and says why the table is stuck. */
  private static final RetryPolicy<Object> RETRIES =
      RetryPolicy.builder()
          .handle(ThrottledException.class)
          .withMaxRetries(3)
          .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(1))
          .withJitter(0.5)
          .build();

  private Throttling() {}

  static <T> T send(Profile profile, Consumer<ErrorResponse> otherErrors, Attempt<T> attempt) {
    return Failsafe.with(RETRIES)
        .get(
            () -> {
              var answer = new Answer(profile, (ErrorHandler) otherErrors);
              return attempt.send(answer, answer::readHeaders);
            });
  }

  private static final class Answer extends ErrorHandler {
    private final Profile profile;
    private final ErrorHandler otherErrors;
    private String errorType = "";

    Answer(Profile profile, ErrorHandler otherErrors) {
      this.profile = profile;
      this.otherErrors = otherErrors;
    }

    void readHeaders(Map<String, String> ignoringCase) {
      errorType = ignoringCase.getOrDefault("x-amzn-ErrorType", "");
    }

    @Override
    public ErrorResponse parseResponse(int status, String json) {
      refuseIfThrottled(status);
      return otherErrors.parseResponse(status, json);
    }

    @Override
    public void accept(ErrorResponse error) {
      refuseIfThrottled(error.code());
      otherErrors.accept(error);
    }

    private void refuseIfThrottled(int status) {
      if (profile.isThrottling(status, errorType)) {
        throw new ThrottledException(profile);
      }
    }
  }

  private static final class ThrottledException extends RESTException {
    private static final long serialVersionUID = 1;

    ThrottledException(Profile profile) {
      super(
          "Requests are being throttled by %s. If that lasts, raise table.commit.interval.ms or"
              + " the catalog's request quota.",
          profile.name());
    }
  }
}
