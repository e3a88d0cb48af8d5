package io.frazil.wal.index;

import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.format.Block;
import io.frazil.wal.format.ObjectKind;
import io.frazil.wal.format.UnreadableObjectException;
import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.util.function.Predicate;

/** Reads the batches of an index row out of a block's bytes, and trusts none of those bytes. */
public final class StoredBatches {
  private StoredBatches() {}

  /**
   * Shows {@code visitor} each batch that reaches {@code fromOffset} or beyond, as a slice of
   * {@code bytes} with its offsets set and its checksum checked, until it answers false.
   *
   * @param bytes the block, from position to limit. Offsets are written into it. Threads may share
   *     it, since all write the same values.
   * @return false if the visitor did
   * @throws UnreadableObjectException if the bytes are damaged
   */
  public static boolean visit(
      IndexRow row, Block block, ByteBuffer bytes, long fromOffset, Predicate<ByteBuffer> visitor) {
    ByteBuffer batches = bytes.slice();
    settleOffsets(row, block, batches);
    long from = Math.max(fromOffset, row.baseOffset());
    for (int at = 0, place = 0; at < batches.limit(); at += BatchHeader.size(batches, at)) {
      if (row.skipped().get(place++)
          || BatchHeader.endOffset(batches, at) <= from
          || BatchHeader.baseOffset(batches, at) >= row.endOffset()) {
        continue;
      }
      if (!BatchHeader.isIntact(batches, at)) {
        throw damaged(row, block, "a batch does not match its checksum");
      }
      if (!visitor.test(batches.slice(at, BatchHeader.size(batches, at)))) {
        return false;
      }
    }
    return true;
  }

  /** Checks or sets what no checksum covers: lengths, base offsets and leader epochs. */
  private static void settleOffsets(IndexRow row, Block block, ByteBuffer batches) {
    boolean assign = row.object().kind() == ObjectKind.WAL;
    long next = row.baseOf(block);
    for (int at = 0, place = 0; at < batches.limit(); at += BatchHeader.size(batches, at)) {
      if (!BatchHeader.isWhole(batches, at)) {
        throw damaged(row, block, "a batch has an impossible length");
      }
      if (row.skipped().get(place++)) {
        continue;
      }
      if (assign) {
        BatchHeader.setBaseOffset(batches, at, next);
      } else if (BatchHeader.baseOffset(batches, at) < next) {
        throw damaged(row, block, "the batches' offsets overlap");
      }
      BatchHeader.setLeaderEpoch(batches, at, Topic.LEADER_EPOCH);
      next = BatchHeader.endOffset(batches, at);
    }
    if (next != row.endOf(block)) {
      throw damaged(
          row, block, "the offsets end at %d instead of %d".formatted(next, row.endOf(block)));
    }
  }

  private static UnreadableObjectException damaged(IndexRow row, Block block, String problem) {
    return new UnreadableObjectException(
        row.object().key(),
        "in the block of %s at byte %d, %s"
            .formatted(block.partition(), block.position(), problem));
  }
}
