package io.frazil.broker.settings;

import java.net.URI;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/**
 * The address of the HTTP port.
 *
 * @param host as in a URL, so an IPv6 address has brackets
 * @param allowedHosts further names by which it may be called
 */
public record HttpListener(boolean usesTls, String host, int port, List<String> allowedHosts) {
  public static final String KEY = "http.listener";
  public static final String ALLOWED_HOSTS = "http.allowed.hosts";

  private static final int MAX_PORT = 65_535;
  private static final Pattern NOTATION =
      Pattern.compile("(?i)http(s?)://(\\[[0-9a-f:.]+]|[\\w.-]+):(\\d{1,5})/?");

  static HttpListener parse(String text, List<String> allowedHosts) {
    Matcher parts = NOTATION.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > MAX_PORT) {
      throw new ConfigException(KEY, text, "Give one address, such as http://127.0.0.1:8081.");
    }
    return new HttpListener(
        !parts.group(1).isEmpty(), parts.group(2), Integer.parseInt(parts.group(3)), allowedHosts);
  }

  public boolean isLoopback() {
    return Hosts.isLoopback(KEY, host);
  }

  /** Where a client on this machine connects, once the port is bound. */
  public URI url(int boundPort) {
    boolean everyInterface = host.matches("[0.:\\[\\]]+");
    return URI.create(scheme() + (everyInterface ? "127.0.0.1" : host) + ":" + boundPort);
  }

  @Override
  public String toString() {
    return scheme() + host + ":" + port;
  }

  private String scheme() {
    return usesTls ? "https://" : "http://";
  }
}
