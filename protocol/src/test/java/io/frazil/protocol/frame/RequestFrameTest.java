package io.frazil.protocol.frame;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Set;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

class RequestFrameTest {
  @Test
  void saysWhyARequestCannotBeAnswered() {
    assertRefused(header(999, 0, 0), "API key 999 is unknown");
    assertRefused(header(ApiKeys.JOIN_GROUP.id, 5, 0), "does not serve JoinGroup");
    assertRefused(header(ApiKeys.PRODUCE.id, 2, 0), "Produce version 2 is not supported, only 3");
    assertRefused(header(ApiKeys.METADATA.id, 1, 0), "malformed: it ends too soon");
    assertRefused(header(ApiKeys.METADATA.id, 1, 4).putInt(1 << 30), "malformed");
  }

  @Test
  void refusesARequestThatWouldFillTheHeapWithObjects() {
    int emptyNames = RequestFrame.MAX_FIELDS;
    assertRefused(
        header(ApiKeys.METADATA.id, 1, 4 + 2 * emptyNames).putInt(emptyNames), "500000 fields");
  }

  private static ByteBuffer header(int api, int version, int bodyBytes) {
    return ByteBuffer.allocate(10 + bodyBytes)
        .putShort((short) api)
        .putShort((short) version)
        .putInt(7)
        .putShort((short) 0);
  }

  private static void assertRefused(ByteBuffer frame, String message) {
    assertThatThrownBy(
            () -> RequestFrame.parse(frame.clear(), Set.of(ApiKeys.PRODUCE, ApiKeys.METADATA)))
        .isInstanceOf(BadFrameException.class)
        .hasMessageContaining(message);
  }
}
