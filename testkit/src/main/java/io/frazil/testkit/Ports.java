package io.frazil.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for servers that must be told their port before they start. */
public final class Ports {
  // Below the range that outgoing connections draw from, so a port stays free across a restart.
  private static final int FIRST = 10_000;
  private static final int END = 32_000;
  private static final Set<Integer> TRIED = ConcurrentHashMap.newKeySet();

  private Ports() {}

  /** A port that is free now and that this JVM has not been given before. */
  public static int free() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, END);
      if (TRIED.add(port) && canBind(port)) {
        return port;
      }
    }
  }

  /** Whether a server accepts connections on the port. */
  public static boolean isListening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  private static boolean canBind(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
