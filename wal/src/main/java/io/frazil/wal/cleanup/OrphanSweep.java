package io.frazil.wal.cleanup;

import io.frazil.wal.format.Footer;
import io.frazil.wal.format.ObjectKind;
import io.frazil.wal.lease.Duties;
import io.frazil.wal.lease.Duties.Turn;
import io.frazil.wal.store.ObjectNotFoundException;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.StoredObject;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * Finds uploads that never committed, and condemns them once they are days old. It takes only what
 * begins with this cluster's header. Run it every {@link #INTERVAL}; it lists the store once a day.
 */
public final class OrphanSweep {
  public static final Duration INTERVAL = Duration.ofMinutes(10);

  /** Far beyond any commit's deadline, and time for an operator to notice a wrong database. */
  static final Duration MIN_AGE = Duration.ofDays(3);

  private static final Duration BETWEEN_SWEEPS = Duration.ofDays(1);

  private final Duties duties;
  private final ObjectStore store;
  private final Uuid clusterId;
  private final Clock clock;
  private final Counter orphans;
  private Instant nextSweep = Instant.MIN;

  public OrphanSweep(
      Duties duties, ObjectStore store, Uuid clusterId, Clock clock, MeterRegistry meters) {
    this.duties = duties;
    this.store = store;
    this.clusterId = clusterId;
    this.clock = clock;
    this.orphans =
        Counter.builder("frazil.wal.cleanup.orphans")
            .description("Uploads that never committed, and were condemned days later")
            .register(meters);
  }

  public synchronized void runOnce() {
    if (!clock.instant().isBefore(nextSweep)) {
      duties.run("wal/sweep", this::sweep);
    }
  }

  private void sweep(Turn turn) {
    Instant cutoff = clock.instant().minus(MIN_AGE);
    for (ObjectKind kind : ObjectKind.values()) {
      try (Stream<StoredObject> objects = store.list(kind.folder())) {
        // The store's clock and the writer's must agree, or one that is wrong could take an upload
        // which is about to commit.
        objects
            .filter(object -> kind.isKeyFromBefore(object.key(), cutoff))
            .filter(object -> object.modified().isBefore(cutoff))
            .filter(object -> !turn.read(h -> CondemnedObjects.isKnown(h, object.key())))
            .filter(object -> isOurs(object, kind))
            .forEach(object -> condemn(turn, object));
      }
    }
    // Set first, so that a store which denies the next step is not listed every few minutes.
    nextSweep = clock.instant().plus(BETWEEN_SWEEPS);
    store.discardUnfinishedUploads(cutoff);
  }

  private boolean isOurs(StoredObject object, ObjectKind kind) {
    ByteBuffer header = ByteBuffer.allocate(Footer.HEADER_BYTES);
    Footer.writeHeader(header, kind, clusterId);
    try {
      return object.size() >= Footer.HEADER_BYTES
          && store.get(object.key(), 0, Footer.HEADER_BYTES).equals(header.flip());
    } catch (ObjectNotFoundException collectedSinceTheListing) {
      return false;
    }
  }

  private void condemn(Turn turn, StoredObject object) {
    if (turn.write(tx -> CondemnedObjects.condemnUpload(tx, object, clock.millis()))) {
      orphans.increment();
    }
  }
}
