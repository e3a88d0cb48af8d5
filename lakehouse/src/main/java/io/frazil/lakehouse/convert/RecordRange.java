package io.frazil.lakehouse.convert;

import io.frazil.wal.batch.RecordCursor;

/** A fixed stretch of one topic's log. It can be read any number of times. */
@FunctionalInterface
public interface RecordRange {
  /** Visits every record, those of each Kafka partition in offset order. Partitions take turns. */
  void forEach(Visitor visitor);

  /** Sees each record for the length of one call. */
  @FunctionalInterface
  interface Visitor {
    void visit(int partition, RecordCursor record);
  }
}
