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
  /** A parser keeps every key that it has met, and a key may be as long as its record. */
  private static final int MAX_BYTES_WITH_NEW_KEYS = 8 << 20;

  private static final int MAX_SPARE_KEYS = 4096;

  /** A row is buffered and encoded whole, at 30 bytes for an element that was sent as two. */
  private static final int MAX_ELEMENTS = 1_000_000;

  /** May be replaced between documents. */
  ValueParser parser = new ValueParser();

  final List<NewKey> newKeys = new ArrayList<>();

  /** The ids of long columns that met a fraction. */
  final List<Integer> tooNarrow = new ArrayList<>();

  private final Rescued rescued;
  private int spareKeysLeft = MAX_SPARE_KEYS;
  private int elements;
  private int knownKeys;
  private int lastLength;
  private long bytesWithNewKeys;

  /** A key with no column, and where in the input its value lies. */
  record NewKey(ShapeReader.Parent parent, String key, int start, int end) {}

  Reading(Rescued rescued) {
    this.rescued = rescued;
  }

  void startDocument(int length) {
    newKeys.clear();
    tooNarrow.clear();
    elements = 0;
    if (parser.knownKeys() != knownKeys) {
      bytesWithNewKeys += lastLength;
      if (bytesWithNewKeys > MAX_BYTES_WITH_NEW_KEYS) {
        parser = new ValueParser();
        bytesWithNewKeys = 0;
      }
      knownKeys = parser.knownKeys();
    }
    lastLength = length;
  }

  /** Whether some object's reader may remember one more key that has no column. */
  boolean takeSpareKey() {
    if (spareKeysLeft == 0) {
      return false;
    }
    spareKeysLeft--;
    return true;
  }

  /** Counts an element of a list, or an entry of a map, against the document's limit. */
  void countElement() throws UndecodableException {
    if (++elements > MAX_ELEMENTS) {
      throw new UndecodableException(
          "The record's lists have more than %d elements. Split it into several records."
              .formatted(MAX_ELEMENTS));
    }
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
