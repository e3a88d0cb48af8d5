package io.frazil.catalog.connect;

import io.frazil.catalog.profile.Profile;
import io.frazil.catalog.profile.Profile.Trait;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Holds a writer's requests, which are all GET or POST, to the catalog's profile.
 *
 * @param whenSignedOut runs when the catalog no longer takes our token
 */
record ProfiledClient(RESTClient http, Profile profile, Runnable whenSignedOut)
    implements RESTClient {

  @Override
  public RESTClient withAuthSession(AuthSession session) {
    return new ProfiledClient(http.withAuthSession(session), profile, whenSignedOut);
  }

  @Override
  public <T extends RESTResponse> T get(
      String path,
      Map<String, String> query,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errors) {
    if (profile.has(Trait.CONFIG_NEEDS_PERMISSION) && path.equals(ResourcePaths.config())) {
      return type.cast(ConfigResponse.builder().build());
    }
    return get(path, query, type, headers, errors, ignored -> {});
  }

  @Override
  public <T extends RESTResponse> T get(
      String path,
      Map<String, String> query,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errors,
      Consumer<Map<String, String>> responseHeaders) {
    return send(
        errors,
        (handler, seen) ->
            http.get(path, query, type, headers, handler, seen.andThen(responseHeaders)));
  }

  @Override
  public <T extends RESTResponse> T post(
      String path,
      RESTRequest body,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errors) {
    return send(errors, (handler, seen) -> http.post(path, body, type, headers, handler, seen));
  }

  private <T> T send(Consumer<ErrorResponse> errors, Throttling.Attempt<T> attempt) {
    try {
      return Throttling.send(profile, errors, attempt);
    } catch (NotAuthorizedException e) {
      whenSignedOut.run();
      throw e;
    }
  }

  @Override
  public void head(String path, Map<String, String> headers, Consumer<ErrorResponse> errors) {
    http.head(path, headers, errors);
  }

  @Override
  public <T extends RESTResponse> T delete(
      String path, Class<T> type, Map<String, String> headers, Consumer<ErrorResponse> errors) {
    return http.delete(path, type, headers, errors);
  }

  @Override
  public <T extends RESTResponse> T delete(
      String path,
      Map<String, String> query,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errors) {
    return http.delete(path, query, type, headers, errors);
  }

  @Override
  public <T extends RESTResponse> T postForm(
      String path,
      Map<String, String> form,
      Class<T> type,
      Map<String, String> headers,
      Consumer<ErrorResponse> errors) {
    return http.postForm(path, form, type, headers, errors);
  }

  @Override
  public void close() throws IOException {
    http.close();
  }
}
