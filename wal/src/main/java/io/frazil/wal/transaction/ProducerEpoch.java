package io.frazil.wal.transaction;

import org.apache.kafka.common.record.internal.RecordBatch;

/** One incarnation of a producer. */
public record ProducerEpoch(long producerId, short epoch) {
  public static final ProducerEpoch NONE =
      new ProducerEpoch(RecordBatch.NO_PRODUCER_ID, RecordBatch.NO_PRODUCER_EPOCH);

  /** The last epoch is kept for the markers that fence the one before it. */
  boolean isExhausted() {
    return epoch >= Short.MAX_VALUE - 1;
  }

  /** The incarnation after this one, which takes a new id if the epochs have run out. */
  ProducerEpoch next(long spareProducerId) {
    return isExhausted()
        ? new ProducerEpoch(spareProducerId, (short) 0)
        : new ProducerEpoch(producerId, (short) (epoch + 1));
  }
}
