package io.frazil.wal.append;

import io.frazil.wal.index.LogObject;
import io.frazil.wal.topic.PartitionId;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A WAL object in memory.
 *
 * @param object created when its first batch arrived
 */
record PackedObject(LogObject object, ByteBuffer bytes, List<Section> sections) {
  /**
   * One partition's block.
   *
   * @param batches for each append, its slice of the object
   */
  record Section(List<PendingAppend> appends, List<ByteBuffer> batches) {
    PartitionId partition() {
      return appends.get(0).partition();
    }

    long partitionKey() {
      return appends.get(0).facts().partitionKey();
    }
  }
}
