package io.frazil.wal.sequence;

import io.frazil.wal.db.Database;
import io.frazil.wal.identity.ClusterIdentity;
import io.frazil.wal.membership.Membership;
import io.frazil.wal.topic.StorageFailures;
import org.jdbi.v3.core.Handle;

/** Hands out producer ids that no broker has given or will give. Thread-safe. */
public final class ProducerIds {
  private static final int RESERVED_AT_ONCE = 1000;

  private final Database database;
  private final ClusterIdentity identity;
  private final Membership membership;
  private long next;
  private long reservedEnd;

  public ProducerIds(Database database, ClusterIdentity identity, Membership membership) {
    this.database = database;
    this.identity = identity;
    this.membership = membership;
  }

  /**
   * Returns a new id. Now and then it waits for the database.
   *
   * @throws KafkaStorageException if more ids cannot be reserved
   */
  public synchronized long next() {
    if (next == reservedEnd) {
      reservedEnd =
          StorageFailures.asKafkaErrors(
              "reserve producer ids", () -> database.write(this::reserve));
      next = reservedEnd - RESERVED_AT_ONCE;
    }
    return next++;
  }

  private long reserve(Handle transaction) {
    long end =
        transaction
            .select(
                "UPDATE producer_ids SET next_id = next_id + ? RETURNING next_id", RESERVED_AT_ONCE)
            .mapTo(long.class)
            .one();
    // A database that lost this transaction would give the ids out again.
    identity.countCommit(transaction, membership.self().brokerId());
    return end;
  }
}
