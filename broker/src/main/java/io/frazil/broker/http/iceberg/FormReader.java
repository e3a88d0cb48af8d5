package io.frazil.broker.http.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.util.UrlEncoded;

/** Reads a stranger's form, who gets little memory, and no thread while it is slow to send. */
final class FormReader implements ReadListener {
  /** Room for a token that holds the longest password. */
  static final int MAX_BYTES = 16 << 10;

  private final ServletInputStream input;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private final CompletableFuture<String> text = new CompletableFuture<>();

  private FormReader(ServletInputStream input) {
    this.input = input;
  }

  /** Call within {@link Context#future}. Fails for a form that is too large or malformed. */
  static CompletableFuture<Map<String, String>> read(Context request) {
    try {
      var reader = new FormReader(request.req().getInputStream());
      reader.input.setReadListener(reader);
      return reader.text.thenApply(FormReader::fieldsOf);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public void onDataAvailable() throws IOException {
    byte[] chunk = new byte[1024];
    while (!text.isDone() && input.isReady() && !input.isFinished()) {
      body.write(chunk, 0, Math.max(0, input.read(chunk)));
      if (body.size() > MAX_BYTES) {
        onError(new IOException("The form is too large"));
      }
    }
  }

  @Override
  public void onAllDataRead() {
    text.complete(body.toString(UTF_8));
  }

  @Override
  public void onError(Throwable failure) {
    text.completeExceptionally(failure);
  }

  private static Map<String, String> fieldsOf(String form) {
    var fields = new HashMap<String, String>();
    UrlEncoded.decodeTo(form, fields::putIfAbsent, UTF_8);
    return fields;
  }
}
