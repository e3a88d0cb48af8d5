package io.frazil.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Connects on first use and remembers only success. */
final class LazyCatalog<C extends Catalog & Closeable> {
  private final Supplier<C> connect;
  private volatile @Nullable C connected;

  LazyCatalog(Supplier<C> connect) {
    this.connect = connect;
  }

  synchronized C get() {
    C catalog = connected;
    if (catalog == null) {
      catalog = connect.get();
      connected = catalog;
    }
    return catalog;
  }

  /** Does not wait for an attempt to connect, which may take as long as its timeouts. */
  void close() {
    C catalog = connected;
    if (catalog != null) {
      try {
        catalog.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
