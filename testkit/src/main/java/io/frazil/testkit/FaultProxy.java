package io.frazil.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loopback HTTP proxy in front of S3 or a catalog that fails the requests it is told to. */
public final class FaultProxy implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FaultProxy.class);

  /** What becomes of a request. */
  public enum Fault {
    /** It is passed on, and so is its answer. */
    NONE,
    /** The connection is closed without an answer, and the server sees nothing. */
    DOWN,
    /** The client gets 503, and the server sees nothing. */
    FAIL_BEFORE,
    /** The server does the work, and the client gets 504. */
    FAIL_AFTER,
    /** The client gets 504 now, and the server gets the request at {@link #deliverHeld}. */
    HOLD
  }

  /**
   * What a fault is chosen by.
   *
   * @param method such as PUT
   * @param path with its query
   */
  public record Request(String method, String path) {}

  private final URI server;
  private final ServerSocket listener;
  private final Queue<RawRequest> held = new ConcurrentLinkedQueue<>();
  private final Queue<Request> failed = new ConcurrentLinkedQueue<>();
  private volatile Function<Request, Fault> faults = request -> Fault.NONE;

  private FaultProxy(URI server) throws IOException {
    this.server = server;
    this.listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  }

  /** Starts a proxy for the server's host and port that passes everything on. */
  public static FaultProxy start(URI server) {
    try {
      FaultProxy proxy = new FaultProxy(server);
      inBackground(proxy::acceptUntilClosed);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The server's URI, path included, with this proxy's address. */
  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort() + server.getRawPath());
  }

  /** From now on, asks {@code faults} about each request, from many threads. */
  public void inject(Function<Request, Fault> faults) {
    this.faults = faults;
  }

  /** From now on, fails every request that matches. */
  public void inject(Fault fault, Predicate<Request> matching) {
    inject(request -> matching.test(request) ? fault : Fault.NONE);
  }

  /** Fails the next request that matches, and no other. */
  public void injectOnce(Fault fault, Predicate<Request> matching) {
    AtomicBoolean armed = new AtomicBoolean(true);
    inject(fault, request -> matching.test(request) && armed.getAndSet(false));
  }

  public void down() {
    inject(request -> Fault.DOWN);
  }

  public void pass() {
    inject(request -> Fault.NONE);
  }

  /** The requests that have met a fault so far. */
  public List<Request> failedRequests() {
    return List.copyOf(failed);
  }

  /** Sends the held requests in order, and returns the HTTP statuses that the server gave them. */
  public List<Integer> deliverHeld() {
    List<Integer> statuses = new ArrayList<>();
    try {
      for (RawRequest request = held.poll(); request != null; request = held.poll()) {
        byte[] answer = request.sendTo(server);
        statuses.add(Integer.parseInt(new String(answer, "HTTP/1.1 ".length(), 3, ISO_8859_1)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return statuses;
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void acceptUntilClosed() {
    try {
      while (true) {
        Socket client = listener.accept();
        inBackground(() -> serve(client));
      }
    } catch (IOException closed) {
      LOG.debug("The proxy for {} stops", server, closed);
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.getOutputStream().write(answer(new RawRequest(client)));
    } catch (IOException e) {
      LOG.debug("A client of {}, or the server itself, went away", server, e);
    }
  }

  private byte[] answer(RawRequest request) throws IOException {
    Fault fault = faults.apply(request.summary());
    byte[] answer =
        switch (fault) {
          case NONE -> request.sendTo(server);
          case DOWN -> new byte[0];
          case FAIL_BEFORE -> error("503 Service Unavailable");
          case FAIL_AFTER -> {
            request.sendTo(server);
            yield error("504 Gateway Timeout");
          }
          case HOLD -> {
            held.add(request);
            yield error("504 Gateway Timeout");
          }
        };
    if (fault != Fault.NONE) {
      failed.add(request.summary());
    }
    return answer;
  }

  private static byte[] error(String status) {
    return ("HTTP/1.1 " + status + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        .getBytes(ISO_8859_1);
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "fault-proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
