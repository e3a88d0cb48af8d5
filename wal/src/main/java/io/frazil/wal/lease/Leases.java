package io.frazil.wal.lease;

import io.frazil.wal.db.Database;
import io.frazil.wal.membership.FencedException;
import io.frazil.wal.membership.FencingTokens;
import io.frazil.wal.membership.Membership;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Leases that last as long as their holder's membership, and so need no renewal. Thread-safe. */
public final class Leases {
  private final Database database;
  private final Membership membership;

  public Leases(Database database, Membership membership) {
    this.database = database;
    this.membership = membership;
  }

  /**
   * Takes the lease if it is free, or returns it again if this broker has it. Empty if another has
   * it, or if this broker was evicted and has not yet rejoined. Writes only when the lease is free.
   */
  public Optional<Lease> tryAcquire(String name) {
    long self = membership.self().token();
    return database
        .read(handle -> find(handle, name))
        .or(() -> claim(name, self))
        .filter(lease -> lease.holder() == self);
  }

  private Optional<Lease> claim(String name, long self) {
    try {
      return database.write(
          handle -> {
            membership.check(handle, self);
            handle.execute(
                "INSERT INTO leases (name, token, holder) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                FencingTokens.next(handle),
                self);
            return find(handle, name);
          });
    } catch (FencedException evicted) {
      return Optional.empty();
    }
  }

  private static Optional<Lease> find(Handle handle, String name) {
    return handle
        .select("SELECT token, holder FROM leases WHERE name = ?", name)
        .map((row, context) -> new Lease(name, row.getLong("token"), row.getLong("holder")))
        .findOne();
  }

  /**
   * Keeps the lease from changing hands until the transaction ends.
   *
   * @throws FencedException if it was released or lost
   */
  public void check(Handle transaction, Lease lease) {
    membership.check(transaction, lease.holder());
    boolean held =
        transaction
            .select(
                "SELECT token FROM leases WHERE name = ? AND token = ?" + database.forKeyShare(),
                lease.name(),
                lease.token())
            .mapTo(long.class)
            .findOne()
            .isPresent();
    if (!held) {
      throw new FencedException(
          "The lease %s with token %d was released.".formatted(lease.name(), lease.token()));
    }
  }

  /** Gives the lease up and leaves no row behind. Does nothing if it was already lost. */
  public void release(Lease lease) {
    database.useWrite(
        handle ->
            handle.execute(
                "DELETE FROM leases WHERE name = ? AND token = ?", lease.name(), lease.token()));
  }
}
