package io.frazil.wal.read;

import io.frazil.wal.batch.BatchHeader;
import io.frazil.wal.index.Abort;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Tells which batches of a stretch of one partition belong to aborted transactions. */
public final class AbortedBatches {
  /** By producer and then by first offset. One producer's transactions never overlap. */
  private final Map<Long, NavigableMap<Long, Abort>> aborts = new HashMap<>();

  /** Takes what {@link LogReader#aborts} gave for that stretch. */
  public AbortedBatches(List<Abort> overlapping) {
    for (Abort abort : overlapping) {
      aborts
          .computeIfAbsent(abort.producerId(), id -> new TreeMap<>())
          .put(abort.firstOffset(), abort);
    }
  }

  /** Whether the batch at the buffer's position holds aborted records. */
  public boolean contains(ByteBuffer batch) {
    int at = batch.position();
    NavigableMap<Long, Abort> ofProducer = aborts.get(BatchHeader.producerId(batch, at));
    if (ofProducer == null || !BatchHeader.isTransactional(batch, at)) {
      return false;
    }
    long offset = BatchHeader.baseOffset(batch, at);
    Map.Entry<Long, Abort> latest = ofProducer.floorEntry(offset);
    return latest != null && offset < latest.getValue().markerOffset();
  }
}
