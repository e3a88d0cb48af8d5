package io.frazil.wal.merge;

import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicLong;

/** What merging reports. Only the broker that does the work has figures. */
final class MergeMetrics {
  final DistributionSummary segments;
  final AtomicLong lagMillis = new AtomicLong();

  MergeMetrics(MeterRegistry meters, MergeCandidates candidates) {
    segments =
        DistributionSummary.builder("frazil.wal.merge.segments")
            .description("Segments that merging wrote")
            .baseUnit("bytes")
            .register(meters);
    Gauge.builder("frazil.wal.merge.lag", () -> lagMillis.get() / 1000.0)
        .description("Age of the oldest WAL object that is due to be merged")
        .baseUnit("seconds")
        .register(meters);
    Gauge.builder("frazil.wal.merge.unreadable", candidates::setAsideCount)
        .description("Objects that merging found missing or damaged")
        .register(meters);
  }
}
