package io.frazil.testkit;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/** A Kafka connection on loopback that sends exactly what a test says, at the version it says. */
public final class KafkaSocket implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 60_000;

  private final Socket socket;
  private final Deque<RequestHeader> unanswered = new ArrayDeque<>();
  private int nextCorrelationId;

  public KafkaSocket(int port) {
    try {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public <T extends ApiMessage> T call(ApiMessage request, int version, Class<T> replyType) {
    send(request, version);
    return receive(replyType);
  }

  public void send(ApiMessage request, int version) {
    write(frame(request, version));
  }

  /** The bytes of a request, for the test to {@link #write} as it likes. */
  public byte[] frame(ApiMessage request, int version) {
    var header =
        new RequestHeader(
            ApiKeys.forId(request.apiKey()), (short) version, "test", nextCorrelationId++);
    if (!(request instanceof ProduceRequestData produce && produce.acks() == 0)) {
      unanswered.add(header);
    }
    ByteBuffer body =
        RequestUtils.serialize(header.data(), header.headerVersion(), request, (short) version);
    int size = body.remaining();
    return ByteBuffer.allocate(Integer.BYTES + size).putInt(size).put(body).array();
  }

  public void write(byte[] bytes) {
    try {
      socket.getOutputStream().write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a reply, which must be the one to the oldest unanswered request. */
  public <T extends ApiMessage> T receive(Class<T> type) {
    return type.cast(AbstractResponse.parseResponse(readFrame(), unanswered.remove()).data());
  }

  public ByteBuffer readFrame() {
    try {
      var in = new DataInputStream(socket.getInputStream());
      return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the broker's next move, and says whether that was to close the connection. */
  public boolean isClosedByBroker() {
    try {
      return socket.getInputStream().read() < 0;
    } catch (SocketException reset) {
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
