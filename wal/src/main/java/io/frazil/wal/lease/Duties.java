package io.frazil.wal.lease;

import io.frazil.wal.db.Database;
import io.frazil.wal.identity.ClusterIdentity;
import io.frazil.wal.membership.FencedException;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.HandleConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs background work on one broker at a time, and only on a database that can be trusted. */
public final class Duties implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Duties.class);

  private final Database database;
  private final Leases leases;
  private final ClusterIdentity identity;
  private volatile boolean closed;

  public Duties(Database database, Leases leases, ClusterIdentity identity) {
    this.database = database;
    this.leases = leases;
    this.identity = identity;
  }

  /** Does the work if this broker has or can get the named lease, which it then keeps. */
  public void run(String name, Consumer<Turn> work) {
    if (closed || identity.problem().isPresent()) {
      return;
    }
    try {
      leases.tryAcquire(name).map(Turn::new).ifPresent(work);
    } catch (FencedException | CancellationException e) {
      LOG.info("Stopped the work of {}: {}", name, e.getMessage());
    }
  }

  /** Makes running work end at its next step. */
  @Override
  public void close() {
    closed = true;
  }

  /** The work's way to the database. */
  public final class Turn {
    private final Lease lease;

    private Turn(Lease lease) {
      this.lease = lease;
    }

    /** Reads without a lock. */
    public <T> T read(HandleCallback<T, RuntimeException> queries) {
      stopIfClosed();
      return database.read(queries);
    }

    /** As {@link #read}, on a connection that is first checked against the cluster's identity. */
    public <T> T readTrusted(HandleCallback<T, RuntimeException> queries) {
      return read(
          handle -> {
            identity.check(handle);
            return queries.withHandle(handle);
          });
    }

    /** Runs a transaction that commits only if the lease and the cluster's identity still hold. */
    public <T> T write(HandleCallback<T, RuntimeException> work) {
      stopIfClosed();
      return database.write(
          transaction -> {
            leases.check(transaction, lease);
            identity.check(transaction);
            return work.withHandle(transaction);
          });
    }

    /** As {@link #write}, with no result. */
    public void useWrite(HandleConsumer<RuntimeException> work) {
      write(
          transaction -> {
            work.useHandle(transaction);
            return true;
          });
    }

    /** For long stretches between two calls to the database. */
    public void stopIfClosed() {
      if (closed) {
        throw new CancellationException("This broker is shutting down.");
      }
    }
  }
}
