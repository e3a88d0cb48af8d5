package io.frazil.broker.http.server;

import static java.util.stream.Collectors.joining;

import io.frazil.broker.settings.HttpListener;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.Handler;
import io.javalin.http.Header;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps web pages from using the browser of someone who can reach the broker. A page that calls us
 * directly gives itself away by its Origin, and one that points its own name at 127.0.0.1 by its
 * Host.
 */
final class BrowserGuard implements Handler {
  /** Names that no public DNS can answer for. Docker Desktop gives the host the last one. */
  private static final String LOCAL_NAMES =
      "localhost|127(\\.\\d+){3}|\\[::1]|host\\.docker\\.internal";

  private final Pattern allowedHost;

  BrowserGuard(HttpListener listener) {
    String ownNames =
        Stream.concat(Stream.of(listener.host()), listener.allowedHosts().stream())
            .map(Pattern::quote)
            .collect(joining("|"));
    allowedHost =
        Pattern.compile(
            listener.isLoopback() || !listener.allowedHosts().isEmpty()
                ? "(?i)(%s|%s)(:\\d+)?".formatted(LOCAL_NAMES, ownNames)
                : ".*");
  }

  @Override
  public void handle(Context request) {
    String host = request.header(Header.HOST);
    if (host != null && !allowedHost.matcher(host).matches()) {
      throw new ForbiddenResponse(
          "This broker answers only to localhost and to %s, not to %s."
              .formatted(HttpListener.ALLOWED_HOSTS, host));
    }
    String origin = request.header(Header.ORIGIN);
    // The broker serves no pages, so one that seems to be its own has pointed its name at it.
    if (origin != null) {
      throw new ForbiddenResponse("Web pages from " + origin + " may not call this broker.");
    }
  }
}
