package io.frazil.lakehouse.rewrite;

import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets a test act at the moment when a commit goes to the catalog. */
final class InterceptedTable implements TableOperations {
  private final TableOperations catalog;
  private Consumer<Runnable> next = Runnable::run;

  InterceptedTable(Table table) {
    this.catalog = ((HasTableOperations) table).operations();
  }

  Table table() {
    return new BaseTable(this, "intercepted");
  }

  /** The interceptor is given the commit, to run or not. */
  void onNextCommit(Consumer<Runnable> interceptor) {
    next = interceptor;
  }

  void beforeNextCommit(Runnable action) {
    onNextCommit(
        commit -> {
          action.run();
          commit.run();
        });
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    Consumer<Runnable> interceptor = next;
    next = Runnable::run;
    interceptor.accept(() -> catalog.commit(base, metadata));
  }

  @Override
  public TableMetadata current() {
    return catalog.current();
  }

  @Override
  public TableMetadata refresh() {
    return catalog.refresh();
  }

  @Override
  public FileIO io() {
    return catalog.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }
}
