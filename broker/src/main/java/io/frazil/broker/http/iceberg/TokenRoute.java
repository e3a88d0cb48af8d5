package io.frazil.broker.http.iceberg;

import static io.javalin.http.HandlerType.POST;

import io.frazil.broker.http.server.HttpSignIn;
import io.frazil.broker.http.server.Route;
import io.frazil.broker.security.Guard;
import io.frazil.broker.signin.Authenticator;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.javalin.http.UnauthorizedResponse;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The OAuth 2 token endpoint that an Iceberg client calls when it has a {@code credential}. It
 * needs no right, since the request itself is a sign-in.
 */
public final class TokenRoute {
  public static final String PATH = IcebergRoutes.PATH + "/v1/oauth/tokens";

  private static final String CLIENT_CREDENTIALS = "client_credentials";
  private static final String TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";

  private TokenRoute() {}

  /** Register it before the catalog's other routes. */
  public static List<Route> of(HttpSignIn signIn) {
    return List.of(new Route(POST, PATH, Guard.OPEN, (request, unused) -> serve(request, signIn)));
  }

  private static void serve(Context request, HttpSignIn signIn) {
    request.header(Header.CACHE_CONTROL, "no-store");
    request.future(
        () ->
            FormReader.read(request)
                .handle(
                    (form, unreadable) -> {
                      if (unreadable == null) {
                        answer(request, form, signIn);
                      } else {
                        refuse(
                            request,
                            HttpStatus.BAD_REQUEST,
                            "invalid_request",
                            "Send a URL-encoded form of at most %d bytes."
                                .formatted(FormReader.MAX_BYTES));
                      }
                      return request;
                    }));
  }

  private static void answer(Context request, Map<String, String> form, HttpSignIn signIn) {
    String grant = field(form, "grant_type");
    if (!grant.equals(CLIENT_CREDENTIALS) && !grant.equals(TOKEN_EXCHANGE)) {
      refuse(
          request,
          HttpStatus.BAD_REQUEST,
          "unsupported_grant_type",
          "Use " + CLIENT_CREDENTIALS + ".");
      return;
    }
    try {
      String token =
          signIn.withSecret(request, (secrets, client) -> issue(request, form, secrets, client));
      request.json(
          Map.of(
              "access_token",
              token,
              "token_type",
              "bearer",
              "expires_in",
              Authenticator.TOKEN_LIFETIME.toSeconds(),
              "issued_token_type",
              "urn:ietf:params:oauth:token-type:access_token"));
    } catch (UnauthorizedResponse e) {
      refuse(request, HttpStatus.UNAUTHORIZED, "invalid_client", String.valueOf(e.getMessage()));
    }
  }

  /** Iceberg's Java client renews by exchange, and adds its credential once a token has expired. */
  private static String issue(
      Context request, Map<String, String> form, Authenticator secrets, InetAddress client) {
    Optional<HttpSignIn.NameAndSecret> basic = HttpSignIn.basic(request);
    if (basic.isPresent()) {
      return secrets.issueToken(basic.get().name(), basic.get().secret().value(), client);
    }
    if (field(form, "grant_type").equals(TOKEN_EXCHANGE)) {
      return secrets.renewToken(field(form, "subject_token"), client);
    }
    String name = field(form, "client_id");
    String secret = field(form, "client_secret");
    return name.isEmpty()
        ? secrets.renewToken(secret, client)
        : secrets.issueToken(name, secret, client);
  }

  private static String field(Map<String, String> form, String name) {
    return form.getOrDefault(name, "");
  }

  private static void refuse(Context request, HttpStatus status, String error, String why) {
    request.status(status).json(Map.of("error", error, "error_description", why));
  }
}
