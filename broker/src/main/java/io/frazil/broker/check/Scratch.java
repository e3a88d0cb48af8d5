package io.frazil.broker.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A directory that is removed with all that is in it. */
record Scratch(Path directory) implements AutoCloseable {
  /** Inside {@code target}, or else where a broker would begin to create that. */
  static Scratch near(Path target) throws IOException {
    Path parent = target.getParent();
    return Files.exists(target) || parent == null
        ? new Scratch(Files.createTempDirectory(target, "frazil-check"))
        : near(parent);
  }

  static Scratch temporary() throws IOException {
    return new Scratch(Files.createTempDirectory("frazil-check"));
  }

  @Override
  public void close() {
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
