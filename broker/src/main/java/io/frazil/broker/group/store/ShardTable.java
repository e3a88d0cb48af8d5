package io.frazil.broker.group.store;

import io.frazil.wal.membership.FencedException;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The SQL of the shards, and the fence that every write to one passes. */
final class ShardTable {
  private ShardTable() {}

  /**
   * Fences every earlier tenure. A write of theirs whose outcome is unknown holds the row's lock,
   * so it has either committed by the time that this does, or never will.
   */
  static Tenure claim(Handle transaction, int shard, Runnable resign) {
    transaction.execute(
        """
        INSERT INTO group_shards (shard, epoch, next_offset) VALUES (?, 0, 0)
        ON CONFLICT (shard) DO UPDATE SET epoch = group_shards.epoch + 1
        """,
        shard);
    return transaction
        .select("SELECT epoch, next_offset FROM group_shards WHERE shard = ?", shard)
        .map((row, context) -> new Tenure(shard, row.getLong(1), row.getLong(2), resign))
        .one();
  }

  /**
   * Holds off any other claim until the transaction ends.
   *
   * @throws FencedException if there has been one
   */
  static void advance(Handle transaction, Tenure tenure, long nextOffset) {
    int updated =
        transaction.execute(
            "UPDATE group_shards SET next_offset = ? WHERE shard = ? AND epoch = ?",
            nextOffset,
            tenure.shard(),
            tenure.epoch());
    if (updated == 0) {
      throw new FencedException("Group shard %d was loaded anew.".formatted(tenure.shard()));
    }
  }

  static List<Integer> everWritten(Handle handle) {
    return handle
        .select("SELECT shard FROM group_shards WHERE next_offset > 0")
        .mapTo(int.class)
        .list();
  }
}
