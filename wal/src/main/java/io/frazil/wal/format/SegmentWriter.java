package io.frazil.wal.format;

import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.topic.PartitionId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;

/**
 * Streams a segment, holding only its footer in memory. Give it one partition after another, and
 * each partition's batches in order with their offsets set. One thread owns a writer.
 */
public final class SegmentWriter {
  /** A block ends at the first batch that fills it, so tiny batches do not swell the footer. */
  private static final int BLOCK_BYTES = 64 * 1024;

  private final Uuid clusterId;
  private final Consumer<ByteBuffer> sink;
  private final List<Block> blocks = new ArrayList<>();
  private long size;
  private boolean blockOpen;

  /**
   * Writes the header.
   *
   * @param sink borrows each buffer and leaves its position alone
   */
  public SegmentWriter(Uuid clusterId, Consumer<ByteBuffer> sink) {
    this.clusterId = clusterId;
    this.sink = sink;
    ByteBuffer header = ByteBuffer.allocate(Footer.HEADER_BYTES);
    Footer.writeHeader(header, ObjectKind.SEGMENT, clusterId);
    write(header.flip());
  }

  /** Appends the one batch between the buffer's position and its limit. */
  public void add(PartitionId partition, ByteBuffer batch) {
    int at = batch.position();
    Block block =
        new Block(
            partition,
            size,
            batch.remaining(),
            BatchHeader.baseOffset(batch, at),
            BatchHeader.endOffset(batch, at),
            BatchHeader.maxTimestamp(batch, at));
    int last = blocks.size() - 1;
    if (blockOpen
        && blocks.get(last).partition().equals(partition)
        && blocks.get(last).size() < BLOCK_BYTES) {
      blocks.set(last, join(blocks.get(last), block));
    } else {
      blocks.add(block);
    }
    blockOpen = true;
    write(batch);
  }

  /** Makes the next batch start a block, so that no block is shared by two index rows. */
  public void endBlock() {
    blockOpen = false;
  }

  private static Block join(Block first, Block second) {
    return new Block(
        first.partition(),
        first.position(),
        first.size() + second.size(),
        first.baseOffset(),
        second.endOffset(),
        Math.max(first.maxTimestamp(), second.maxTimestamp()));
  }

  /** Writes the footer, and returns its size. */
  public int finish() {
    ByteBuffer footer = ByteBuffer.allocate(Footer.bytesFor(blocks.size()));
    Footer.write(footer, ObjectKind.SEGMENT, clusterId, blocks);
    write(footer.flip());
    return footer.capacity();
  }

  /** The bytes written so far. */
  public long size() {
    return size;
  }

  private void write(ByteBuffer bytes) {
    size += bytes.remaining();
    sink.accept(bytes);
  }
}
