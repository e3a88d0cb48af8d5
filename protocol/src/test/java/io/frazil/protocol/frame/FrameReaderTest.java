package io.frazil.protocol.frame;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameReaderTest {
  private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false);
  private final FrameReader reader = new FrameReader(allocator, 1 << 20);

  @Test
  void framesSurviveAnySplit() {
    var random = new Random(1);
    List<byte[]> sent = new ArrayList<>();
    ByteBuf stream = Unpooled.buffer();
    for (int i = 0; i < 300; i++) {
      byte[] frame = new byte[8 + random.nextInt(1 << random.nextInt(14))];
      random.nextBytes(frame);
      sent.add(frame);
      stream.writeInt(frame.length).writeBytes(frame);
    }

    List<byte[]> received = new ArrayList<>();
    while (stream.isReadable()) {
      int length = 1 + random.nextInt(1 << random.nextInt(12));
      ByteBuf piece = stream.readSlice(Math.min(length, stream.readableBytes()));
      while (piece.isReadable()) {
        ByteBuf frame = reader.read(piece, random.nextBoolean());
        if (frame != null) {
          received.add(ByteBufUtil.getBytes(frame));
          frame.release();
        }
      }
    }

    assertThat(received).containsExactlyElementsOf(sent);
    assertThat(allocator.metric().usedHeapMemory()).isZero();
  }

  @Test
  void memoryFollowsWhatArrivedNotWhatWasAnnounced() {
    assertThat(reader.read(Unpooled.buffer().writeInt(1 << 20).writeZero(10), true)).isNull();
    assertThat(reader.heldBytes()).isBetween(10, 40);
    reader.discard();
    assertThat(allocator.metric().usedHeapMemory()).isZero();
  }

  @Test
  void saysWhatABadStartLooksLike() {
    assertRefused(Unpooled.copiedBuffer("GET / HTTP/1.1", US_ASCII), "looks like HTTP");
    assertRefused(Unpooled.copyInt(0x16030102), "looks like TLS");
    assertRefused(Unpooled.copyInt(-1), "-1 bytes is no Kafka request");
    assertRefused(Unpooled.copyInt(0), "0 bytes is no Kafka request");
    assertRefused(Unpooled.copyInt((1 << 20) + 1), "raise socket.request.max.bytes");
  }

  private void assertRefused(ByteBuf start, String message) {
    assertThatThrownBy(() -> reader.read(start, true))
        .isInstanceOf(BadFrameException.class)
        .hasMessageContaining(message);
    reader.discard();
  }
}
