package io.frazil.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Connects on first use and remembers only success. */
final class LazyCatalog<C extends Catalog & Closeable> {
  private final Function<Runnable, C> connect;
  private AtomicBoolean retired = new AtomicBoolean();
  private volatile @Nullable C connected;

  /** {@code connect} is given a way to have its connection replaced on the next use. */
  LazyCatalog(Function<Runnable, C> connect) {
    this.connect = connect;
  }

  synchronized C get() {
    C catalog = connected;
    if (catalog == null || retired.get()) {
      var fresh = new AtomicBoolean();
      catalog = connect.apply(() -> fresh.set(true));
      close();
      retired = fresh;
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
