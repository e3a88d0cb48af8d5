package io.frazil.broker.settings;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.apache.kafka.common.config.ConfigException;

/** Tells addresses that only this machine can reach from the others. */
public final class Hosts {
  private Hosts() {}

  /** Whether only this machine can reach a listener on {@code host}. Empty is every interface. */
  public static boolean isLoopback(String key, String host) {
    try {
      return !host.isEmpty()
          && Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      throw new ConfigException("The host %s in %s is unknown.".formatted(host, key));
    }
  }
}
