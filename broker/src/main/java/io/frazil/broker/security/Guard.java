package io.frazil.broker.security;

/**
 * What a caller must pass before the handler of a Kafka API or an HTTP route runs. It is a {@link
 * Right}, a lambda that requires a right on what the request names, or one of the constants.
 */
@FunctionalInterface
public interface Guard<T> {
  /** Needs no right. Over HTTP, it needs no credentials either. */
  Guard<Object> OPEN = (request, caller) -> {};

  /** The handler asks the caller about each resource, since each is refused or hidden alone. */
  Guard<Object> PER_RESOURCE = (request, caller) -> {};

  /** Throws Kafka's {@code AuthorizationException} to refuse the whole request. Must not block. */
  void check(T request, Caller caller);
}
