package io.frazil.wal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.wal.Batches;
import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.topic.PartitionId;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.internals.Crc32C;
import org.junit.jupiter.api.Test;

class FooterTest {
  private static final Uuid CLUSTER = new Uuid(1, 2);
  private static final PartitionId FIRST = new PartitionId(new Uuid(3, 4), 5);
  private static final PartitionId SECOND = new PartitionId(new Uuid(3, 4), 6);

  private static ByteBuffer footerOfOneBlock() {
    ByteBuffer footer = ByteBuffer.allocate(Footer.bytesFor(1));
    Footer.write(footer, ObjectKind.SEGMENT, CLUSTER, List.of(new Block(FIRST, 24, 70, 7, 8, 9)));
    return footer.flip();
  }

  @Test
  void theLayoutIsThatOfVersionOne() {
    assertThat(HexFormat.of().formatHex(footerOfOneBlock().array()))
        .matches(
            "46525a4c"
                + "0001"
                + "0100"
                + "0{15}10{15}2"
                + "0{15}30{15}4"
                + "00000005"
                + "00000046"
                + "0{15}70{15}80{15}9"
                + "00000050"
                + ".{8}");
  }

  @Test
  void refusesAnotherClustersObjectAndANewerVersion() {
    ByteBuffer footer = footerOfOneBlock();
    assertThatThrownBy(() -> Footer.read(footer, "k", ObjectKind.SEGMENT, new Uuid(1, 3)))
        .isInstanceOf(UnreadableObjectException.class)
        .hasMessageContaining("belongs to cluster " + CLUSTER);

    int checked = footer.limit() - Integer.BYTES;
    footer.putShort(4, (short) 2).putInt(checked, (int) Crc32C.compute(footer, 0, checked));
    assertThatThrownBy(() -> Footer.read(footer, "k", ObjectKind.SEGMENT, CLUSTER))
        .hasMessageContaining("format version is 2")
        .hasMessageContaining("Upgrade");
  }

  @Test
  void aSegmentIndexesTinyBatchesByTheBlock() {
    ByteBuffer out = ByteBuffer.allocate(1 << 20);
    SegmentWriter writer = new SegmentWriter(CLUSTER, bytes -> out.put(bytes.duplicate()));
    ByteBuffer batch = Batches.of("a");
    for (int offset = 0; offset < 2000; offset++) {
      BatchHeader.setBaseOffset(batch, 0, offset);
      writer.add(offset < 1999 ? FIRST : SECOND, batch);
    }
    int footerBytes = writer.finish();

    assertThat(writer.size()).isEqualTo(out.position());
    Footer footer =
        Footer.read(
            out.slice(out.position() - footerBytes, footerBytes), "k", ObjectKind.SEGMENT, CLUSTER);
    assertThat(footer.blocksOf(FIRST)).map(Block::endOffset).containsExactly(950L, 1900L, 1999L);
    assertThat(footer.blocksOf(FIRST))
        .allMatch(
            block -> BatchHeader.baseOffset(out, (int) block.position()) == block.baseOffset());
    assertThat(footer.blocksOf(SECOND))
        .containsExactly(new Block(SECOND, 24 + 1999 * 69, 69, 1999, 2000, 1000));
  }
}
