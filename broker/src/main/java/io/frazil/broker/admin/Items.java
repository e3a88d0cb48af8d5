package io.frazil.broker.admin;

import io.frazil.protocol.api.ApiErrors;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.requests.ApiError;

/** The items of an admin request succeed or fail one by one. */
final class Items {
  private Items() {}

  /** One result for each distinct key. As in Kafka, a key that comes twice fails. */
  static <I, R> List<R> each(
      Collection<I> items,
      Function<I, Object> key,
      Function<I, R> action,
      BiFunction<I, ApiError, R> failure) {
    return items.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            same -> {
              try {
                if (same.size() > 1) {
                  throw new InvalidRequestException("The request names it more than once.");
                }
                return action.apply(same.get(0));
              } catch (RuntimeException e) {
                return failure.apply(same.get(0), ApiErrors.of(e));
              }
            })
        .toList();
  }
}
