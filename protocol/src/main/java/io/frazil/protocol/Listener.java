package io.frazil.protocol;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.SecurityProtocol;

/**
 * An address in Kafka's notation, such as {@code PLAINTEXT://127.0.0.1:9092}.
 *
 * @param host without brackets; empty for every interface
 */
public record Listener(String name, SecurityProtocol protocol, String host, int port) {
  private static final int MAX_PORT = 65_535;
  private static final Pattern NOTATION =
      Pattern.compile("(\\w+)://(?:\\[([\\w:.%]+)]|([\\w.-]*)):(\\d{1,5})");
  private static final Pattern EVERY_INTERFACE = Pattern.compile("[0.:]*");

  /** Parses one address. {@code protocols} gives the security protocol of each listener name. */
  static Listener parse(String key, String text, Map<String, SecurityProtocol> protocols) {
    Matcher parts = NOTATION.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(4)) > MAX_PORT) {
      throw new ConfigException(key, text, "Give addresses such as PLAINTEXT://127.0.0.1:9092.");
    }
    String name = parts.group(1).toUpperCase(Locale.ROOT);
    SecurityProtocol protocol = protocols.get(name);
    if (protocol == null) {
      throw new ConfigException(
          key,
          text,
          "Use one of %s, or add %s to %s."
              .formatted(protocols.keySet(), name, ProtocolConfig.PROTOCOL_MAP));
    }
    String host = parts.group(2) != null ? parts.group(2) : parts.group(3);
    return new Listener(name, protocol, host, Integer.parseInt(parts.group(4)));
  }

  public boolean usesTls() {
    return protocol == SecurityProtocol.SSL || protocol == SecurityProtocol.SASL_SSL;
  }

  public boolean usesSasl() {
    return protocol == SecurityProtocol.SASL_PLAINTEXT || protocol == SecurityProtocol.SASL_SSL;
  }

  /** This address, with {@code boundPort} in place of port 0. */
  public Listener boundTo(int boundPort) {
    return port == 0 ? new Listener(name, protocol, host, boundPort) : this;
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
    return name + "://" + hostAndPort();
  }
}
