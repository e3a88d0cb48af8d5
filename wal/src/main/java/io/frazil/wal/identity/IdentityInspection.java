package io.frazil.wal.identity;

import io.frazil.wal.db.DatabaseInspection;
import io.frazil.wal.store.ObjectStore;
import java.util.Optional;
import org.apache.kafka.common.Uuid;

/** The comparison that a starting broker makes, without claiming the database or the store. */
public final class IdentityInspection {
  private static final Checkpoint UNUSED = new Checkpoint(Uuid.ZERO_UUID, 0);

  private IdentityInspection() {}

  /**
   * The cluster that both belong to, or empty if neither is in use.
   *
   * @param store empty if it is a directory that does not exist yet
   * @throws IdentityException if they do not belong together
   */
  public static Optional<Uuid> compare(DatabaseInspection database, Optional<ObjectStore> store) {
    // The store is read first: read second, it could be ahead by a running broker's checkpoint.
    Optional<Checkpoint> stored =
        store.flatMap(objects -> objects.getAll(Checkpoint.KEY)).map(Checkpoint::parse);
    Checkpoint current =
        database.read(handle -> ClusterIdentity.stateOf(handle).orElse(UNUSED)).orElse(UNUSED);
    if (stored.isEmpty()) {
      if (store.isPresent()) {
        ClusterIdentity.requireBothUnused(current, store.get());
      } else if (current.commits() > 0) {
        throw Mismatches.unmarkedStore(current);
      }
      return Optional.empty();
    }
    if (!stored.get().clusterId().equals(current.clusterId())) {
      throw Mismatches.foreignStore(current, stored.get());
    }
    if (current.commits() < stored.get().commits()) {
      throw Mismatches.databaseBehind(current.commits(), stored.get().commits());
    }
    return Optional.of(current.clusterId());
  }
}
