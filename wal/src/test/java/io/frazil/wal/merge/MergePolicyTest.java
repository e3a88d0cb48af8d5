package io.frazil.wal.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.wal.format.Footer;
import io.frazil.wal.index.LogObject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergePolicyTest {
  private static final int MIB = 1024 * 1024;

  private final MergeConfig config = new MergeConfig(Duration.ZERO, 32 * MIB);
  private final MergePolicy policy = new MergePolicy(config);

  @ParameterizedTest(name = "{0} bytes an object over {1} partitions: {2} rewrites")
  @CsvSource({
    "4000000, 1, 1",
    "4000000, 12, 1",
    "4000000, 200, 2",
    "4000000, 1000, 3",
    "100, 1, 5",
    "2000000, 20000, 5"
  })
  void aByteIsRewrittenAFewTimesAtMost(long objectBytes, int partitions, int expectedRewrites) {
    LogObject object = new LogObject("", 0, objectBytes, Footer.bytesFor(partitions), 0);
    int rewrites = 0;
    for (; object.tier() < MergePolicy.LAST_TIER; rewrites++) {
      List<LogObject> waiting = Collections.nCopies(20, object);
      List<LogObject> group =
          object.tier() == 0 ? policy.walGroup(waiting, 0) : policy.segmentGroup(waiting);
      long total = group.size() * object.sizeBytes();
      long size = Math.min(total, config.maxSegmentBytes());
      int rows = (int) (partitions * size / total);
      int footer = Footer.bytesFor((int) Math.max(rows, size / 65536));
      object = new LogObject("", policy.tierOf(group, size, footer, rows), size, footer, 0);
    }

    assertThat(rewrites).isEqualTo(expectedRewrites);
  }

  @Test
  void anObjectLargerThanTheBufferIsMergedAlone() {
    LogObject huge = new LogObject("huge", 0, 64 * MIB, 80, 0);
    LogObject small = new LogObject("small", 0, 100, 80, 0);

    assertThat(policy.walGroup(List.of(huge, small), 0)).containsExactly(huge);
  }

  @Test
  void theSmallRestOfASettledSegmentIsMergedWithOthersAgain() {
    List<LogObject> settled = List.of(new LogObject("", MergePolicy.LAST_TIER, 512 * MIB, 80, 0));

    assertThat(policy.tierOf(settled, 100, 80, 1)).isOne();
    assertThat(policy.tierOf(settled, 200 * MIB, 80, 1000)).isEqualTo(MergePolicy.LAST_TIER);
  }
}
