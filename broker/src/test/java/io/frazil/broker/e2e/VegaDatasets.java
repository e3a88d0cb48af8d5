package io.frazil.broker.e2e;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.frazil.testkit.Checkout;
import io.frazil.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Public data from the npm package vega-datasets, fetched on first use. */
final class VegaDatasets {
  private static final String VERSION = "3.2.1";

  private VegaDatasets() {}

  /** The GeoJSON features of a week of earthquakes, from the USGS. */
  static List<String> earthquakes() throws IOException {
    return elementsOfFirstArray("earthquakes.json");
  }

  static List<String> movies() throws IOException {
    return elementsOfFirstArray("movies.json");
  }

  /** Each as the file spells it, so that no parser of ours has changed a number. */
  private static List<String> elementsOfFirstArray(String file) throws IOException {
    String text = Files.readString(fetch(file));
    List<String> elements = new ArrayList<>();
    try (JsonParser parser = new ObjectMapper().createParser(text)) {
      JsonToken token;
      do {
        token = parser.nextToken();
      } while (token != JsonToken.START_ARRAY);
      while (parser.nextToken() == JsonToken.START_OBJECT) {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        elements.add(text.substring(start, (int) parser.currentLocation().getCharOffset()));
      }
    }
    return elements;
  }

  private static Path fetch(String file) throws IOException {
    Path directory = Checkout.cache("vega-datasets-" + VERSION);
    String tarball = "vega-datasets-" + VERSION + ".tgz";
    String member = "package/data/" + file;
    if (!Files.exists(directory.resolve(tarball))) {
      run(directory, "npm", "pack", "vega-datasets@" + VERSION);
    }
    run(directory, "tar", "-xzf", tarball, member);
    return directory.resolve(member);
  }

  private static void run(Path directory, String... command) {
    ChildProcess.run(
        new ProcessBuilder(command).directory(directory.toFile()), directory.resolve("fetch.log"));
  }
}
