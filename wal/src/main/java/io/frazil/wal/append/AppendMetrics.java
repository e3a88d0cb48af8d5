package io.frazil.wal.append;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;

/** Counts what became of objects and batches. */
final class AppendMetrics {
  private final Timer commits;
  private final DistributionSummary objectBytes;
  private final Counter records;
  private final Counter accepted;
  private final Counter duplicates;
  private final Counter refused;
  private final Counter failed;

  AppendMetrics(MeterRegistry meters) {
    commits =
        Timer.builder("frazil.wal.commits")
            .description("Transactions that gave a WAL object its offsets")
            .register(meters);
    objectBytes =
        DistributionSummary.builder("frazil.wal.object.size")
            .description("Committed WAL objects")
            .baseUnit("bytes")
            .register(meters);
    records =
        Counter.builder("frazil.wal.appended.records")
            .description("Records that entered the log")
            .register(meters);
    accepted = batches(meters, "accepted");
    duplicates = batches(meters, "duplicate");
    refused = batches(meters, "refused");
    failed = batches(meters, "failed");
  }

  private static Counter batches(MeterRegistry meters, String outcome) {
    return Counter.builder("frazil.wal.batches")
        .description("Batches given to the log, by what became of them")
        .tag("outcome", outcome)
        .register(meters);
  }

  void committed(PackedObject packed, CommitPlan plan, Timer.Sample sample) {
    sample.stop(commits);
    objectBytes.record((double) packed.object().sizeBytes());
    for (CommitPlan.Growth growth : plan.growths()) {
      records.increment((double) (growth.row().endOffset() - growth.row().baseOffset()));
      accepted.increment(growth.batches().size());
    }
    duplicates.increment(plan.duplicates());
    refused.increment(plan.refusals());
  }

  void failed(int batches) {
    failed.increment(batches);
  }
}
