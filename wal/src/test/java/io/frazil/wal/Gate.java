package io.frazil.wal;

import java.util.concurrent.CompletableFuture;

/** Holds threads up until a test lets them go. */
public final class Gate {
  private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
  private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

  /** Waits until the gate is open. */
  public void pass() {
    reached.complete(true);
    LogDriver.get(opened);
  }

  /** Waits until some thread has come to the gate. */
  public void awaitArrival() {
    LogDriver.get(reached);
  }

  public void open() {
    opened.complete(true);
  }
}
