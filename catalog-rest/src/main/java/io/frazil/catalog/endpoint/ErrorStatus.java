package io.frazil.catalog.endpoint;

import static java.util.Map.entry;

import java.util.Map;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;

/** The HTTP status of each failure. A client takes 500 to mean that its commit may have landed. */
final class ErrorStatus {
  private static final Map<Class<? extends RuntimeException>, Integer> REFUSALS =
      Map.ofEntries(
          entry(BadRequestException.class, 400),
          entry(IllegalArgumentException.class, 400),
          entry(ValidationException.class, 400),
          entry(ForbiddenException.class, 403),
          entry(NoSuchNamespaceException.class, 404),
          entry(NoSuchTableException.class, 404),
          entry(NoSuchViewException.class, 404),
          entry(NotFoundException.class, 404),
          entry(UnsupportedOperationException.class, 406),
          entry(AlreadyExistsException.class, 409),
          entry(CommitFailedException.class, 409),
          entry(NamespaceNotEmptyException.class, 409),
          entry(UnprocessableEntityException.class, 422));

  private ErrorStatus() {}

  static int of(RuntimeException failure) {
    return REFUSALS.entrySet().stream()
        .filter(refusal -> refusal.getKey().isInstance(failure))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(500);
  }
}
