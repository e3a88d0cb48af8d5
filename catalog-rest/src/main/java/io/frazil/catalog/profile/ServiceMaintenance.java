package io.frazil.catalog.profile;

import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/** The controls of a catalog that maintains its tables itself. A failed call throws. */
public interface ServiceMaintenance {
  /**
   * How one kind of maintenance last went.
   *
   * @param status in the service's words
   * @param failure empty unless it failed
   */
  record Job(String name, String status, String failure) {
    public boolean hasFailed() {
      return !failure.isEmpty();
    }
  }

  /** Has the service expire the table's snapshots at this age, all but the newest. */
  void keepSnapshots(TableIdentifier table, int hours);

  /** Sorted by name. */
  List<Job> jobs(TableIdentifier table);
}
