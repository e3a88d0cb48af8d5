package io.frazil.catalog.builtin;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a commit that would send the table's files out of the warehouse, and reports one that may
 * have landed as unknown, so that nobody cleans up after it.
 */
record CheckedOperations(TableOperations delegate, TableIdentifier table, Warehouse warehouse)
    implements TableOperations {

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata metadata) {
    if (base == null) {
      Names.check(table);
    }
    TableFolders.of(metadata).locations().forEach(warehouse::confine);
    try {
      delegate.commit(base, base == null ? metadata : TableFolders.keepFormer(base, metadata));
    } catch (NoSuchNamespaceException e) {
      // In the words that REST clients know.
      throw new NoSuchNamespaceException(e, "Namespace does not exist: %s", table.namespace());
    } catch (UncheckedSQLException | UncheckedInterruptedException e) {
      throw new CommitStateUnknownException(e);
    }
    try {
      // Callers read the table back next. "No such table" from there would pass for a refusal.
      refresh();
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  @Override
  public TableMetadata current() {
    return ReadLimit.DEFAULT.apply(table, delegate::current);
  }

  @Override
  public TableMetadata refresh() {
    return ReadLimit.DEFAULT.apply(table, delegate::refresh);
  }

  @Override
  public FileIO io() {
    TableMetadata current = current();
    return current == null
        ? delegate.io()
        : new ConfinedFileIO(delegate.io(), TableFolders.of(current));
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return delegate.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return delegate.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return new CheckedOperations(delegate.temp(uncommitted), table, warehouse);
  }
}
