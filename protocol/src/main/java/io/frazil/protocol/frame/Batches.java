package io.frazil.protocol.frame;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/** The records of a reply, left in the buffers that the log gave, so that none is copied twice. */
public record Batches(List<ByteBuffer> buffers) implements BaseRecords {
  public static final Batches NONE = new Batches(List.of());

  @Override
  public int sizeInBytes() {
    int bytes = 0;
    for (ByteBuffer buffer : buffers) {
      bytes += buffer.remaining();
    }
    return bytes;
  }

  @Override
  public RecordsSend<? extends BaseRecords> toSend() {
    throw new UnsupportedOperationException("ReplyFrame writes these, not Kafka's network layer.");
  }
}
