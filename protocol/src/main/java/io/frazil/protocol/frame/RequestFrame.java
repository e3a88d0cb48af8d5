package io.frazil.protocol.frame;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.ApiVersionsRequest;
import org.apache.kafka.common.requests.SaslAuthenticateRequest;

/**
 * A parsed frame. Record batches in the body are slices of the frame, not copies.
 *
 * @param bare whether it was a SASL message with nothing around it, to be answered in kind
 */
public record RequestFrame(int correlationId, String clientId, AbstractRequest body, boolean bare) {
  /** An API key, a version and a correlation id. */
  static final int MIN_BYTES = 8;

  /** Room for about 100,000 partitions. */
  static final int MAX_FIELDS = 500_000;

  /** Reads one of the frames that follow version 0 of SaslHandshake. */
  public static RequestFrame bareSasl(ByteBuffer frame) {
    byte[] message = new byte[frame.remaining()];
    frame.get(message);
    var data = new SaslAuthenticateRequestData().setAuthBytes(message);
    return new RequestFrame(0, "", new SaslAuthenticateRequest(data, (short) 0), true);
  }

  /**
   * Parses a frame without its size.
   *
   * @throws BadFrameException if it is malformed, or of an API or version that is not served
   */
  public static RequestFrame parse(ByteBuffer frame, Set<ApiKeys> served) {
    if (frame.remaining() < MIN_BYTES) {
      throw tooShort(frame.remaining());
    }
    ApiKeys api = servedApi(frame.getShort(0), served);
    short version = frame.getShort(Short.BYTES);
    if (version < api.oldestVersion() || version > api.latestVersion(false)) {
      if (api == ApiKeys.API_VERSIONS) {
        // A newer client learns our range from a version 0 reply, and asks again.
        return new RequestFrame(
            frame.getInt(2 * Short.BYTES),
            "",
            new ApiVersionsRequest(new ApiVersionsRequestData(), (short) 0, version),
            false);
      }
      throw new BadFrameException(
          "%s version %d is not supported, only %d to %d; use another version of the client"
              .formatted(api.name, version, api.oldestVersion(), api.latestVersion(false)));
    }
    try {
      var fields = new CountedFields(frame);
      var header = new RequestHeaderData(fields, api.requestHeaderVersion(version));
      return new RequestFrame(
          header.correlationId(),
          Objects.requireNonNullElse(header.clientId(), ""),
          AbstractRequest.parseRequest(api, version, fields).request,
          false);
    } catch (RuntimeException e) {
      String why = e instanceof BufferUnderflowException ? "it ends too soon" : e.getMessage();
      throw new BadFrameException(
          "a %s version %d request is malformed: %s".formatted(api.name, version, why), e);
    }
  }

  static BadFrameException tooShort(int bytes) {
    return new BadFrameException("a frame of %d bytes is no Kafka request".formatted(bytes));
  }

  private static ApiKeys servedApi(short id, Set<ApiKeys> served) {
    if (!ApiKeys.hasId(id)) {
      throw new BadFrameException("API key %d is unknown".formatted(id));
    }
    ApiKeys api = ApiKeys.forId(id);
    if (!served.contains(api)) {
      throw new BadFrameException("this broker does not serve %s requests".formatted(api.name));
    }
    return api;
  }

  /** A few bytes on the wire become an object, so nested lists could fill the heap. */
  private static final class CountedFields extends ByteBufferAccessor {
    private int fields;

    CountedFields(ByteBuffer frame) {
      super(frame);
    }

    @Override
    public short readShort() {
      count();
      return super.readShort();
    }

    @Override
    public int readInt() {
      count();
      return super.readInt();
    }

    @Override
    public int readUnsignedVarint() {
      count();
      return super.readUnsignedVarint();
    }

    @Override
    public ByteBuffer readByteBuffer(int length) {
      if (length > remaining()) {
        throw new BufferUnderflowException();
      }
      return super.readByteBuffer(length);
    }

    private void count() {
      if (++fields > MAX_FIELDS) {
        throw new BadFrameException("it has over %d fields".formatted(MAX_FIELDS));
      }
    }
  }
}
