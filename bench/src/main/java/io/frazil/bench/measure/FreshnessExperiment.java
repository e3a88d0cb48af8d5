package io.frazil.bench.measure;

import io.frazil.bench.load.Load;
import io.frazil.bench.load.Sender;
import io.frazil.bench.system.SystemUnderTest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Measures how soon records can be queried, on a system that has just started. */
public record FreshnessExperiment(
    Load load,
    Map<String, String> producerSettings,
    int partitions,
    int recordsPerSecond,
    Duration duration) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final String STEADY_TOPIC = "steady";

  private record Sighting(long snapshotId, Instant time) {}

  public Freshness run(SystemUnderTest system) throws IOException {
    try (Sender sender = new Sender(system.connection(), producerSettings, load)) {
      Duration cold = timeOneRecord(system, sender, "quiet", 1);
      long[] delays = steadyDelaysMillis(system, sender);
      return new Freshness(
          cold,
          timeOneRecord(system, sender, "fresh", 1),
          timeOneRecord(system, sender, "quiet", 2),
          Duration.ofMillis(delays[delays.length / 2]),
          Duration.ofMillis(delays[(int) (delays.length * 0.99)]));
    }
  }

  private static Duration timeOneRecord(
      SystemUnderTest system, Sender sender, String topic, long rowsAfter) {
    long start = System.nanoTime();
    sender.send(topic, 1, Sender.UNPACED);
    new TableWatcher(system, topic, POLL_INTERVAL).awaitRows(rowsAfter);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Sorted. Each row carries the time of its send, and is read only after the load has ended. */
  private long[] steadyDelaysMillis(SystemUnderTest system, Sender sender) throws IOException {
    long records = recordsPerSecond * duration.toSeconds();
    sender.createTopic(STEADY_TOPIC, partitions);
    CompletableFuture<Void> sending =
        CompletableFuture.runAsync(() -> sender.send(STEADY_TOPIC, records, recordsPerSecond));
    TableWatcher watcher = new TableWatcher(system, STEADY_TOPIC, POLL_INTERVAL);
    List<Sighting> sightings = new ArrayList<>();
    watcher.awaitRows(
        records, snapshot -> sightings.add(new Sighting(snapshot.snapshotId(), Instant.now())));
    sending.join();

    Table table = watcher.table();
    LongStream.Builder delays = LongStream.builder();
    for (int i = 0; i < sightings.size(); i++) {
      Sighting sighting = sightings.get(i);
      IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table).select("_kafka_timestamp");
      if (i == 0) {
        scan.useSnapshot(sighting.snapshotId());
      } else {
        scan.appendsBetween(sightings.get(i - 1).snapshotId(), sighting.snapshotId());
      }
      try (CloseableIterable<Record> rows = scan.build()) {
        for (Record row : rows) {
          Instant sent = row.get(0, OffsetDateTime.class).toInstant();
          delays.add(Duration.between(sent, sighting.time()).toMillis());
        }
      }
    }
    return delays.build().sorted().toArray();
  }
}
