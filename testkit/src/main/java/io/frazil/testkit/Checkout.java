package io.frazil.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Places in the source checkout, which the system property {@code frazil.checkout} names. */
public final class Checkout {
  private Checkout() {}

  public static Path root() {
    return Path.of(System.getProperty("frazil.checkout", ".")).toAbsolutePath().normalize();
  }

  /** A directory under {@code target/} for what is worth keeping between runs. */
  public static Path cache(String name) throws IOException {
    return Files.createDirectories(root().resolve("target").resolve(name));
  }

  /** A new directory under {@code target/}, left in place so that its logs can be read later. */
  public static Path newWorkDirectory(String prefix) {
    try {
      return Files.createTempDirectory(cache("work"), prefix + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The content of the resource {@code name} beside {@code owner}. */
  public static byte[] resource(Class<?> owner, String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    }
  }
}
