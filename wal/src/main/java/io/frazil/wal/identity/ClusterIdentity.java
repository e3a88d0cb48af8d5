package io.frazil.wal.identity;

import io.frazil.wal.db.Database;
import io.frazil.wal.store.ObjectStore;
import io.frazil.wal.store.ObjectStoreException;
import io.frazil.wal.store.StoredObject;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jdbi.v3.core.Handle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cluster's id, and whether the database may be written. Call {@link #runOnce} every {@link
 * #CHECK_INTERVAL}.
 *
 * <p>The database counts commits, and the store keeps a checkpoint of that count. The two are
 * compared at start, after the database was out of reach, and at each new checkpoint. Every commit
 * also checks the count that this broker remembers, since a pool reconnects without telling.
 */
public final class ClusterIdentity implements AutoCloseable {
  public static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);

  private static final Logger LOG = LoggerFactory.getLogger(ClusterIdentity.class);

  private final Database database;
  private final ObjectStore store;
  private final Clock clock;
  private final Uuid clusterId;

  /** The cluster is known to have made at least this many commits. */
  private final AtomicLong reached = new AtomicLong();

  private volatile Optional<String> problem = Optional.empty();
  private long checkpointed = -1;
  private Instant comparedAt = Instant.EPOCH;

  private ClusterIdentity(Database database, ObjectStore store, Clock clock) {
    this.database = database;
    this.store = store;
    this.clock = clock;
    this.clusterId = database.write(ClusterIdentity::createIfAbsent);
  }

  /** Makes the first check. A mismatch or a store that is down shows in {@link #problem}. */
  public static ClusterIdentity open(Database database, ObjectStore store, Clock clock) {
    ClusterIdentity identity = new ClusterIdentity(database, store, clock);
    identity.verify(true);
    return identity;
  }

  private static Uuid createIfAbsent(Handle handle) {
    handle.execute(
        "INSERT INTO cluster_identity (only_row, cluster_id) VALUES (1, ?) ON CONFLICT DO NOTHING",
        Uuid.randomUuid().toString());
    return stateOf(handle).orElseThrow().clusterId();
  }

  public Uuid clusterId() {
    return clusterId;
  }

  /** Why appends and clean-up must stop. It clears by itself once the cause is gone. */
  public Optional<String> problem() {
    return problem;
  }

  /**
   * Counts the transaction as a commit: one whose loss would lose records or reuse offsets.
   *
   * @throws IdentityException if there is a {@link #problem}, or this connection reveals one
   */
  public void countCommit(Handle transaction, int brokerId) {
    requireNoProblem();
    long before = reached.get();
    int counted =
        transaction.execute(
            """
            INSERT INTO commit_counts (broker_id, commits)
            SELECT ?, 1 FROM cluster_identity
            WHERE cluster_id = ? AND (SELECT COALESCE(SUM(commits), 0) FROM commit_counts) >= ?
            ON CONFLICT (broker_id) DO UPDATE SET commits = commit_counts.commits + 1
            """,
            brokerId,
            clusterId.toString(),
            before);
    if (counted == 0) {
      check(transaction);
      throw Mismatches.databaseBehind(before - 1, before);
    }
    transaction.afterCommit(() -> reached.accumulateAndGet(before + 1, Math::max));
  }

  /**
   * Vouches for what the handle reads. Call it before removing anything on the database's word.
   *
   * @throws IdentityException if there is a {@link #problem}, or this connection reveals one
   */
  public void check(Handle handle) {
    requireNoProblem();
    try {
      currentState(handle);
    } catch (IdentityException e) {
      stop(String.valueOf(e.getMessage()));
      throw e;
    }
  }

  private void requireNoProblem() {
    Optional<String> found = problem;
    if (found.isPresent()) {
      throw new IdentityException(found.get());
    }
  }

  /** Checks the database, and checkpoints its count when due. Leaves the store alone when idle. */
  public void runOnce() {
    verify(Duration.between(comparedAt, clock.instant()).abs().compareTo(CHECKPOINT_INTERVAL) >= 0);
  }

  private synchronized void verify(boolean checkpointDue) {
    boolean trusted = problem.isEmpty() && checkpointed >= 0;
    try {
      if (!trusted || (hasNewCommits() && checkpointDue)) {
        compareWithStore();
      }
      if (!trusted && problem.isPresent()) {
        problem = Optional.empty();
        LOG.info("The metadata database matches the store. Appends resume.");
      }
    } catch (IdentityException e) {
      stop(String.valueOf(e.getMessage()));
    } catch (ObjectStoreException e) {
      if (trusted) {
        LOG.warn("Cannot checkpoint the commit counter: {}", e.getMessage());
      } else {
        stop("The store cannot be checked against the metadata database. " + e.getMessage());
      }
    } catch (RuntimeException e) {
      stop("The metadata database cannot be checked against the store: " + e.getMessage());
    }
  }

  private boolean hasNewCommits() {
    return observe().commits() > checkpointed;
  }

  private void compareWithStore() {
    comparedAt = clock.instant();
    // The store is read first: read second, it could be ahead by another broker's checkpoint.
    Optional<Checkpoint> stored = store.getAll(Checkpoint.KEY).map(Checkpoint::parse);
    if (stored.isEmpty()) {
      requireBothUnused(observe(), store);
    } else if (stored.get().clusterId().equals(clusterId)) {
      reached.accumulateAndGet(stored.get().commits(), Math::max);
    } else {
      throw Mismatches.foreignStore(observe(), stored.get());
    }
    // Saved even if the database has fallen behind it, so that a restart refuses that database too.
    Checkpoint known = new Checkpoint(clusterId, reached.get());
    if (!stored.equals(Optional.of(known))) {
      store.put(Checkpoint.KEY, known.toBytes());
    }
    checkpointed = known.commits();
    observe();
  }

  static void requireBothUnused(Checkpoint current, ObjectStore store) {
    if (current.commits() > 0) {
      throw Mismatches.unmarkedStore(current);
    }
    try (Stream<StoredObject> objects = store.list("")) {
      Optional<String> key =
          objects.map(StoredObject::key).filter(k -> !k.equals(Checkpoint.KEY)).findAny();
      if (key.isPresent()) {
        throw Mismatches.occupiedStore(key.get());
      }
    }
  }

  /** Reads outside any transaction, so that no commit is remembered which may yet roll back. */
  private Checkpoint observe() {
    Checkpoint state = database.read(this::currentState);
    reached.accumulateAndGet(state.commits(), Math::max);
    return state;
  }

  private Checkpoint currentState(Handle handle) {
    long expected = reached.get();
    Checkpoint state =
        stateOf(handle)
            .filter(found -> found.clusterId().equals(clusterId))
            .orElseThrow(() -> Mismatches.replacedDatabase(clusterId));
    if (state.commits() < expected) {
      throw Mismatches.databaseBehind(state.commits(), expected);
    }
    return state;
  }

  static Optional<Checkpoint> stateOf(Handle handle) {
    return handle
        .select(
            "SELECT cluster_id, (SELECT COALESCE(SUM(commits), 0) FROM commit_counts)"
                + " FROM cluster_identity")
        .map((row, context) -> new Checkpoint(Uuid.fromString(row.getString(1)), row.getLong(2)))
        .findOne();
  }

  private void stop(String reason) {
    if (problem.isEmpty()) {
      LOG.error("Appends and clean-up are stopped. {}", reason);
    }
    problem = Optional.of(reason);
  }

  /** Writes a last checkpoint, if there were commits since the one before. */
  @Override
  public void close() {
    if (problem.isEmpty()) {
      verify(true);
    }
  }
}
