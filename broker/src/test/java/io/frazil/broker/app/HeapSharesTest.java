package io.frazil.broker.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapSharesTest {
  private static final long MIB = 1 << 20;

  @Test
  void theUsualHeapKeepsTheDeclaredDefaults() {
    long reportedByTheSerialCollector = 518_979_584;

    assertThat(HeapShares.fillIn(Map.of(), reportedByTheSerialCollector)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {224, 368, 512, 1280, 5888, 98_048})
  void buffersUseAGoodPartOfTheHeapAndLeaveRoomForConversions(long heapMib) {
    Map<String, String> settings = HeapShares.fillIn(Map.of(), heapMib * MIB);
    BrokerConfig config = BrokerConfig.from(settings);

    long total =
        config.wal().tailCacheBytes()
            + config.wal().catchUpCacheBytes()
            + config.protocol().maxQueuedBytes()
            + 2L * config.wal().upkeep().merge().bufferBytes();
    assertThat((double) total / (heapMib * MIB)).isBetween(0.3, 0.55);
  }

  @Test
  void aGivenSizeStands() {
    assertThat(HeapShares.fillIn(Map.of("wal.cache.tail.bytes", "7"), 5888 * MIB))
        .containsEntry("wal.cache.tail.bytes", "7")
        .containsEntry("queued.max.request.bytes", String.valueOf(256 * MIB));
  }
}
