package io.frazil.protocol;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/**
 * An address in Kafka's notation, such as {@code PLAINTEXT://127.0.0.1:9092}.
 *
 * @param host without brackets; empty for every interface
 */
public record Listener(String host, int port) {
  private static final String PLAINTEXT = "PLAINTEXT";
  private static final int MAX_PORT = 65_535;
  private static final Pattern NOTATION =
      Pattern.compile("(\\w+)://(?:\\[([\\w:.%]+)]|([\\w.-]*)):(\\d{1,5})");
  private static final Pattern EVERY_INTERFACE = Pattern.compile("[0.:]*");

  static Listener parse(String key, String text) {
    Matcher parts = NOTATION.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(4)) > MAX_PORT) {
      throw new ConfigException(key, text, "Give one address, such as PLAINTEXT://127.0.0.1:9092.");
    }
    if (!parts.group(1).equalsIgnoreCase(PLAINTEXT)) {
      throw new ConfigException(key, text, "Only PLAINTEXT listeners are supported.");
    }
    String host = parts.group(2) != null ? parts.group(2) : parts.group(3);
    return new Listener(host, Integer.parseInt(parts.group(4)));
  }

  /** Resolves the host. */
  public InetSocketAddress socketAddress() {
    return host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
  }

  /** The address as a client's {@code bootstrap.servers} takes it. */
  public String hostAndPort() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  boolean isEveryInterface() {
    return EVERY_INTERFACE.matcher(host).matches();
  }

  @Override
  public String toString() {
    return PLAINTEXT + "://" + hostAndPort();
  }
}
