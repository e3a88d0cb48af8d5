package io.frazil.lakehouse.decode.json;

import com.fasterxml.jackson.core.JsonToken;
import io.frazil.lakehouse.decode.Misfit;
import io.frazil.lakehouse.decode.UndecodableException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decides which JSON values fit one column, and writes them there. */
interface Slot {
  /**
   * Takes the parser's current value, which is not null.
   *
   * @return why the value must be rescued, or null. An object or list is refused before it is
   *     entered.
   */
  @Nullable Misfit write(JsonToken token) throws IOException, UndecodableException;
}
