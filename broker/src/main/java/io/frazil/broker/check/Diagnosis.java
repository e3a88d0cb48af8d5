package io.frazil.broker.check;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.frazil.wal.db.DatabaseException;
import io.frazil.wal.identity.IdentityException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.kafka.common.config.ConfigException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Turns a failure into one line that starts with the permission to give, if that is the remedy. */
record Diagnosis(Redaction redaction) {
  private static final int MAX_CAUSES = 20;
  private static final int MAX_QUOTE_LENGTH = 400;

  /** How AWS words a denial to a caller from the same organisation. Others are not told. */
  private static final Pattern DENIAL =
      Pattern.compile("not authorized to perform:? (\\w+:\\w+)(?: on resource: \"?([^\\s\"]+))?");

  /** These come with 403 too, and no permission mends them. */
  private static final Pattern BAD_CREDENTIALS =
      Pattern.compile(
          "InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken|InvalidClientTokenId"
              + "|security token|signature we calculated|Unable to load credentials");

  private static final Pattern WRONG_REGION =
      Pattern.compile("PermanentRedirect|AuthorizationHeaderMalformed|Unable to load region");

  String explain(ExecutionException failure, Needs needs) {
    List<Throwable> causes =
        Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .toList();
    Throwable first = causes.get(0);
    if (first instanceof Problem
        || first instanceof ConfigException
        || first instanceof IdentityException
        || (first instanceof DatabaseException && causes.size() == 1)) {
      return String.valueOf(first.getMessage());
    }
    String all = causes.stream().map(Diagnosis::describe).collect(joining("\n"));
    String quote = quote(causes);
    Matcher denial = DENIAL.matcher(all);
    if (denial.find()) {
      String action = denial.group(1);
      String resource =
          needs.grants().getOrDefault(action, requireNonNullElse(denial.group(2), "its resource"));
      return "Allow %s on %s. The answer was: %s".formatted(action, resource, quote);
    }
    if (BAD_CREDENTIALS.matcher(all).find()) {
      return "The AWS credentials are missing or not accepted. Give this process a role, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. "
          + quote;
    }
    if (WRONG_REGION.matcher(all).find()) {
      return "Set storage.s3.region or AWS_REGION to the bucket's region. " + quote;
    }
    if (!needs.grants().isEmpty() && causes.stream().anyMatch(Diagnosis::isDenial)) {
      return "%s The answer was: %s".formatted(allow(needs), quote);
    }
    return "%s. Check %s.".formatted(quote.replaceFirst("\\.$", ""), needs.settings());
  }

  static String allow(Needs needs) {
    return needs.grants().entrySet().stream()
        .collect(
            groupingBy(
                Map.Entry::getValue, LinkedHashMap::new, mapping(Map.Entry::getKey, joining(", "))))
        .entrySet()
        .stream()
        .map(actions -> actions.getValue() + " on " + actions.getKey())
        .collect(joining(", and ", "Allow ", "."));
  }

  private static boolean isDenial(Throwable cause) {
    return cause instanceof ForbiddenException
        || (cause instanceof AwsServiceException aws && aws.statusCode() == 403);
  }

  /** The innermost cause says most, but the driver says more than the socket under it. */
  private String quote(List<Throwable> causes) {
    Throwable telling =
        causes.stream()
            .filter(SQLException.class::isInstance)
            .findFirst()
            .orElse(causes.get(causes.size() - 1));
    String text = redaction.apply(describe(telling));
    return text.length() > MAX_QUOTE_LENGTH ? text.substring(0, MAX_QUOTE_LENGTH) + "..." : text;
  }

  private static String describe(Throwable cause) {
    if (cause instanceof AwsServiceException aws && aws.awsErrorDetails() != null) {
      return Stream.of(
              aws.statusCode(),
              aws.awsErrorDetails().errorCode(),
              aws.awsErrorDetails().errorMessage())
          .filter(Objects::nonNull)
          .map(String::valueOf)
          .distinct()
          .collect(joining(" "));
    }
    boolean namesOnlyItsSubject =
        cause instanceof UnknownHostException || cause instanceof FileSystemException;
    return namesOnlyItsSubject
        ? cause.toString()
        : requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
