package io.frazil.lakehouse.stage;

import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;

/** Bounds how many conversions hold column buffers at once, of rows and dead letters together. */
public final class ConversionSlots {
  private final int count;
  private final Semaphore free;

  public ConversionSlots(int count) {
    this.count = count;
    this.free = new Semaphore(count, true);
  }

  int count() {
    return count;
  }

  /** Waits for a slot. */
  public void run(Runnable conversion) {
    try {
      free.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The broker is stopping");
    }
    try {
      conversion.run();
    } finally {
      free.release();
    }
  }
}
