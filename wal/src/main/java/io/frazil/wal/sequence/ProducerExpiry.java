package io.frazil.wal.sequence;

import io.frazil.wal.db.Database;
import io.frazil.wal.topic.Partitions;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * Forgets producers that have been silent for long. Call {@link #runOnce} every {@link #INTERVAL}.
 */
public final class ProducerExpiry {
  public static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A transactional producer lasts as long as its id, since it cannot start over unnoticed. */
  private static final String EXPIRED =
      """
      appended_at < ? AND NOT EXISTS (SELECT 1 FROM transactions t
        WHERE t.producer_id = log_producers.producer_id AND t.epoch = log_producers.epoch)
      """;

  private final Database database;
  private final Partitions partitions;
  private final Clock clock;
  private final Duration expiration;

  public ProducerExpiry(Database database, Clock clock, Duration expiration) {
    this.database = database;
    this.partitions = new Partitions(database);
    this.clock = clock;
    this.expiration = expiration;
  }

  /** Scans without a lock, then takes one partition at a time, so that commits barely wait. */
  public void runOnce() {
    long cutoff = clock.millis() - expiration.toMillis();
    List<Long> keys =
        database.read(
            handle ->
                handle
                    .select(
                        "SELECT DISTINCT partition_key FROM log_producers WHERE " + EXPIRED, cutoff)
                    .mapTo(long.class)
                    .list());
    for (long key : keys) {
      database.useWrite(
          transaction -> {
            partitions.lock(transaction, List.of(key));
            transaction.execute(
                "DELETE FROM log_producers WHERE partition_key = ? AND " + EXPIRED, key, cutoff);
          });
    }
  }
}
