package io.frazil.wal.append;

import io.frazil.wal.index.LogObject;
import io.frazil.wal.sequence.BatchFacts;
import io.frazil.wal.topic.PartitionId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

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

  /** The facts of the wanted batches, in order. */
  List<BatchFacts> facts(Predicate<PendingAppend> wanted) {
    List<BatchFacts> facts = new ArrayList<>();
    for (Section section : sections) {
      for (PendingAppend append : section.appends()) {
        if (wanted.test(append)) {
          facts.add(append.facts());
        }
      }
    }
    return facts;
  }
}
