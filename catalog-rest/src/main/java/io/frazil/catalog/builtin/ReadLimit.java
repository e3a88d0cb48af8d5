package io.frazil.catalog.builtin;

import dev.failsafe.Failsafe;
import dev.failsafe.Timeout;
import dev.failsafe.TimeoutExceededException;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * Interrupts the reading of a table's metadata. While the store is down, Iceberg's JDBC catalog
 * would retry for 90 s or more, and it has no setting for that.
 */
record ReadLimit(Duration time) {
  static final ReadLimit DEFAULT = new ReadLimit(Duration.ofSeconds(20));

  TableMetadata apply(TableIdentifier table, Supplier<TableMetadata> read) {
    try {
      return Failsafe.with(Timeout.<TableMetadata>builder(time).withInterrupt().build())
          .get(read::get);
    } catch (TimeoutExceededException e) {
      throw new ServiceUnavailableException(
          "The metadata of %s could not be read within %d s. The store or the database is failing, and the log says why.",
          table, time.toSeconds());
    }
  }
}
