package io.frazil.lakehouse.decode.json;

import com.fasterxml.jackson.core.JsonToken;
import io.frazil.lakehouse.decode.Misfit;
import io.frazil.lakehouse.decode.Rescued;
import io.frazil.lakehouse.decode.UndecodableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What the slots share while they read one document: the parser, and what was left over. */
final class Reading {
  final ValueParser parser = new ValueParser();
  final List<NewKey> newKeys = new ArrayList<>();

  /** The ids of long columns that met a fraction. */
  final List<Integer> tooNarrow = new ArrayList<>();

  private final Rescued rescued;

  /** A key with no column, and where in the input its value lies. */
  record NewKey(ShapeReader.Parent parent, String key, int start, int end) {}

  Reading(Rescued rescued) {
    this.rescued = rescued;
  }

  /** Puts the current value in {@code slot}, or rescues it. */
  void place(Slot slot, JsonToken token) throws IOException, UndecodableException {
    if (token != JsonToken.VALUE_NULL) {
      Misfit misfit = slot.write(token);
      if (misfit != null) {
        rescue(misfit, false);
      }
    }
  }

  /** Rescues the current value, as the very bytes that were sent. */
  void rescue(Misfit misfit, boolean repeat) throws IOException, UndecodableException {
    int start = parser.tokenStart();
    int end = parser.skipValue();
    rescued.add(SourcePath.of(parser), repeat, misfit, parser.input(), start, end);
  }

  /** Rescues the current value for now, and notes that its key may want a column. */
  void rescueNewKey(ShapeReader.Parent parent, String key)
      throws IOException, UndecodableException {
    int start = parser.tokenStart();
    if (!parser.skipAndTellIfHollow()) {
      int end = parser.skipValue();
      rescued.add(SourcePath.of(parser), false, Misfit.NO_COLUMN, parser.input(), start, end);
      newKeys.add(new NewKey(parent, key, start, end));
    }
  }
}
