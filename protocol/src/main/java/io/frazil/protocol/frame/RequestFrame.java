package io.frazil.protocol.frame;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Set;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.ApiVersionsRequest;

/** A parsed frame. Record batches in the body are slices of the frame, not copies. */
public record RequestFrame(int correlationId, AbstractRequest body) {
  /** Room for about 100,000 partitions. */
  static final int MAX_FIELDS = 500_000;

  /**
   * Parses a frame without its size.
   *
   * @throws BadFrameException if it is malformed, or of an API or version that is not served
   */
  public static RequestFrame parse(ByteBuffer frame, Set<ApiKeys> served) {
    ApiKeys api = servedApi(frame.getShort(0), served);
    short version = frame.getShort(Short.BYTES);
    if (version < api.oldestVersion() || version > api.latestVersion(false)) {
      if (api == ApiKeys.API_VERSIONS) {
        // A newer client learns our range from a version 0 reply, and asks again.
        return new RequestFrame(
            frame.getInt(2 * Short.BYTES),
            new ApiVersionsRequest(new ApiVersionsRequestData(), (short) 0, version));
      }
      throw new BadFrameException(
          "%s version %d is not supported, only %d to %d; use another version of the client"
              .formatted(api.name, version, api.oldestVersion(), api.latestVersion(false)));
    }
    try {
      var fields = new CountedFields(frame);
      var header = new RequestHeaderData(fields, api.requestHeaderVersion(version));
      return new RequestFrame(
          header.correlationId(), AbstractRequest.parseRequest(api, version, fields).request);
    } catch (RuntimeException e) {
      String why = e instanceof BufferUnderflowException ? "it ends too soon" : e.getMessage();
      throw new BadFrameException(
          "a %s version %d request is malformed: %s".formatted(api.name, version, why), e);
    }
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
