package io.frazil.protocol.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.config.ConfigException;

/** Reads the files that hold certificates, keys and other secrets. */
public final class SmallFiles {
  private static final int MAX_BYTES = 4 << 20;

  private SmallFiles() {}

  /** A password or token, without the line end that editors and {@code echo} add. */
  public static String secret(Path file) {
    return text(file).strip();
  }

  /** Throws {@link ConfigException}, which names the file and never quotes it. */
  static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigException(
            file + " is over 4 MiB, too large for a certificate or a secret.");
      }
      return new String(bytes, UTF_8).replace("\ufeff", "");
    } catch (IOException e) {
      throw new ConfigException("Cannot read %s: %s.".formatted(file, e));
    }
  }
}
