package io.frazil.protocol.frame;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageSizeAccumulator;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.record.internal.BaseRecords;

/** Serializes replies. */
public final class ReplyFrame {
  private ReplyFrame() {}

  /** The parts of the whole frame, in order. Those that hold records share the reply's memory. */
  public static List<ByteBuffer> encode(RequestFrame request, ApiMessage reply) {
    if (request.bare()) {
      return bare((SaslAuthenticateResponseData) reply);
    }
    short version = request.body().version();
    short headerVersion = request.body().apiKey().responseHeaderVersion(version);
    var header = new ResponseHeaderData().setCorrelationId(request.correlationId());
    var cache = new ObjectSerializationCache();
    var size = new MessageSizeAccumulator();
    header.addSize(size, cache, headerVersion);
    reply.addSize(size, cache, version);

    var out = new Parts(Integer.BYTES + size.sizeExcludingZeroCopy());
    out.writeInt(size.totalSize());
    header.write(out, cache, headerVersion);
    reply.write(out, cache, version);
    out.endPart();
    return out.parts;
  }

  /** This form has no room for an error. The client learns of one when its connection closes. */
  private static List<ByteBuffer> bare(SaslAuthenticateResponseData reply) {
    byte[] message = reply.authBytes();
    return reply.errorCode() == Errors.NONE.code()
        ? List.of(
            ByteBuffer.allocate(Integer.BYTES + message.length)
                .putInt(message.length)
                .put(message)
                .flip())
        : List.of();
  }

  private static final class Parts extends ByteBufferAccessor {
    private final List<ByteBuffer> parts = new ArrayList<>();
    private int partStart;

    Parts(int ownBytes) {
      super(ByteBuffer.allocate(ownBytes));
    }

    @Override
    public void writeRecords(BaseRecords records) {
      if (records instanceof Batches batches) {
        batches.buffers().forEach(this::writeByteBuffer);
      } else {
        super.writeRecords(records);
      }
    }

    @Override
    public void writeByteBuffer(ByteBuffer shared) {
      endPart();
      parts.add(shared.duplicate());
    }

    void endPart() {
      int end = buffer().position();
      if (end > partStart) {
        parts.add(buffer().slice(partStart, end - partStart));
        partStart = end;
      }
    }
  }
}
