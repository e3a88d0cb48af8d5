package io.frazil.lakehouse.decode.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.io.JsonStringEncoder;

/** Names a place in a document: {@code order.lines[2].price}, or {@code labels["app.name"]}. */
final class SourcePath {
  private static final String SYNTAX = ".[]\"#";

  private SourcePath() {}

  /** The path of the value whose last token the parser is at. */
  static String of(JsonParser parser) {
    var path = new StringBuilder();
    append(parser.getParsingContext(), path);
    return path.toString();
  }

  private static void append(JsonStreamContext context, StringBuilder path) {
    if (context.inRoot()) {
      return;
    }
    append(context.getParent(), path);
    String key = context.getCurrentName();
    if (context.inArray()) {
      path.append('[').append(context.getCurrentIndex()).append(']');
    } else if (key == null) {
      return; // Broken before its first key.
    } else if (isPlain(key)) {
      path.append(path.isEmpty() ? "" : ".").append(key);
    } else {
      JsonStringEncoder.getInstance().quoteAsString(key, path.append("[\""));
      path.append("\"]");
    }
  }

  private static boolean isPlain(String key) {
    for (int i = 0; i < key.length(); i++) {
      if (key.charAt(i) < ' ' || SYNTAX.indexOf(key.charAt(i)) >= 0) {
        return false;
      }
    }
    return !key.isEmpty();
  }
}
