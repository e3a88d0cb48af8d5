package io.frazil.broker.group.store;

import io.frazil.wal.Wal;
import io.frazil.wal.topic.Topic;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.coordinator.common.runtime.CoordinatorPlayback;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRecord;
import org.apache.kafka.coordinator.group.GroupCoordinatorRecordSerde;
import org.apache.kafka.coordinator.group.generated.OffsetCommitValue;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Rebuilds the coordinator's memory of one shard from its rows. */
final class ShardReplay {
  private final Wal wal;
  private final Tenure tenure;
  private final CoordinatorPlayback<CoordinatorRecord> playback;
  private final GroupCoordinatorRecordSerde serde = new GroupCoordinatorRecordSerde();
  private final List<Object[]> obsolete = new ArrayList<>();

  ShardReplay(Wal wal, Tenure tenure, CoordinatorPlayback<CoordinatorRecord> playback) {
    this.wal = wal;
    this.tenure = tenure;
    this.playback = playback;
  }

  /** The broker must have refreshed its topics since the claim. */
  void run() {
    wal.database().read(this::replayRows);
    if (!obsolete.isEmpty()) {
      wal.database()
          .useWrite(
              transaction -> {
                ShardTable.advance(transaction, tenure, tenure.nextOffset);
                PreparedBatch deletes =
                    transaction.prepareBatch(
                        "DELETE FROM group_records WHERE shard = ? AND key_hash = ? AND producer_id = ?");
                obsolete.forEach(deletes::add);
                deletes.execute();
              });
    }
    if (tenure.nextOffset > 0) {
      playback.updateLastWrittenOffset(tenure.nextOffset);
      playback.updateLastCommittedOffset(tenure.nextOffset);
    }
  }

  private ShardReplay replayRows(Handle handle) {
    return handle
        .select("SELECT * FROM group_records WHERE shard = ? ORDER BY log_offset", tenure.shard())
        .reduceResultSet(this, (self, row, context) -> replay(row));
  }

  private ShardReplay replay(ResultSet row) throws SQLException {
    CoordinatorRecord record =
        serde.deserialize(
            ByteBuffer.wrap(row.getBytes("record_key")),
            ByteBuffer.wrap(row.getBytes("record_value")));
    long offset = row.getLong("log_offset");
    long producerId = row.getLong("producer_id");
    if (record.value().message() instanceof OffsetCommitValue commit && isGone(commit.topicId())) {
      obsolete.add(new Object[] {tenure.shard(), row.getBytes("key_hash"), producerId});
    } else {
      playback.replay(offset, producerId, row.getShort("producer_epoch"), record);
    }
    return this;
  }

  /**
   * The coordinator itself drops offsets only for topics that are deleted while it has the shard.
   */
  private boolean isGone(Uuid topicId) {
    return wal.topics().byId(topicId).map(Topic::deleted).orElse(true);
  }
}
