package io.frazil.broker.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.catalog.CatalogConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** Gathers settings from a file, then the environment, then the command line. */
public final class SettingSources {
  private static final int MAX_FILE_BYTES = 1 << 20;

  private SettingSources() {}

  /**
   * Later sources win. An empty value stands for the default.
   *
   * @param assignments each {@code KEY=VALUE}
   */
  public static Map<String, String> merge(
      ConfigDef known,
      Optional<Path> file,
      Map<String, String> environment,
      List<String> assignments) {
    var merged = new TreeMap<String, String>();
    file.map(SettingSources::read)
        .ifPresent(
            read -> read.forEach((key, value) -> merged.put(key.toString(), value.toString())));
    merged.putAll(EnvironmentSettings.from(environment, known.names()));
    for (String assignment : assignments) {
      String[] keyAndValue = assignment.split("=", 2);
      if (keyAndValue.length < 2) {
        throw new ConfigException("--set takes KEY=VALUE, such as --set data.dir=./data.");
      }
      merged.put(keyAndValue[0].strip(), keyAndValue[1]);
    }
    refuseUnknown(merged.keySet(), known);
    merged.replaceAll((key, value) -> value.strip());
    merged.values().removeIf(String::isEmpty);
    return merged;
  }

  /** Lets through the settings that are passed to Iceberg, whose names we cannot know. */
  public static void refuseUnknown(Collection<String> keys, ConfigDef known) {
    UnknownKeys.refuse(
        keys.stream().filter(key -> !key.startsWith(CatalogConfig.PREFIX)).toList(), known.names());
  }

  private static Properties read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new ConfigException(file + " is over 1 MiB, too large for a settings file.");
      }
      var properties = new Properties();
      properties.load(new StringReader(decode(bytes)));
      return properties;
    } catch (NoSuchFileException e) {
      throw new ConfigException("The settings file " + file + " does not exist.");
    } catch (CharacterCodingException e) {
      throw new ConfigException("The settings file " + file + " is not text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new ConfigException("Cannot read the settings file " + file + ": " + e);
    } catch (IllegalArgumentException e) {
      throw new ConfigException(file + " has a broken \\u escape. Write a backslash as \\\\.");
    }
  }

  /** Windows tools put a byte-order mark before UTF-8, or write UTF-16. */
  private static String decode(byte[] bytes) throws CharacterCodingException {
    boolean wide = bytes.length > 0 && (bytes[0] == (byte) 0xff || bytes[0] == (byte) 0xfe);
    String text = (wide ? UTF_16 : UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    return text.startsWith("\ufeff") ? text.substring(1) : text;
  }
}
