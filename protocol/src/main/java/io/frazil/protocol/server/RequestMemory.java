package io.frazil.protocol.server;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The broker-wide bound on the bytes of requests, from their arrival until their answer is known.
 *
 * <p>At the bound, reading pauses, with two exceptions for connections that have nothing in flight.
 * Any may read a small request, so that consumers and admin clients carry on. And one at a time, in
 * turn, may finish a large one, or unfinished frames could hold all memory and wait for each other.
 */
final class RequestMemory {
  static final int SMALL_REQUEST_BYTES = 64 * 1024;

  /** A connection learns of the bound only after a read. This covers a thousand such reads. */
  private static final long OVERSHOOT_BYTES = 1024L * SMALL_REQUEST_BYTES;

  private final long limitBytes;
  private final long ceilingBytes;
  private final Set<Account> paused = new LinkedHashSet<>();
  private final Set<Account> turns = new LinkedHashSet<>();
  private long usedBytes;

  RequestMemory(long limitBytes, int maxRequestBytes) {
    this.limitBytes = limitBytes;
    this.ceilingBytes = limitBytes + maxRequestBytes + OVERSHOOT_BYTES;
  }

  /** Opens a connection's account. {@code wakeUp} must only schedule work, not do it. */
  Account open(Runnable wakeUp) {
    return new Account(wakeUp);
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  synchronized int pausedConnections() {
    return paused.size();
  }

  /** Whether so many connections overshot the bound that pausing no longer protects the heap. */
  synchronized boolean isExhausted() {
    return usedBytes > ceilingBytes;
  }

  final class Account {
    private final Runnable wakeUp;
    private long heldBytes;
    private boolean turnUsed;

    private Account(Runnable wakeUp) {
      this.wakeUp = wakeUp;
    }

    /** States all that the connection holds now. */
    void hold(long bytes) {
      synchronized (RequestMemory.this) {
        usedBytes += bytes - heldBytes;
        heldBytes = bytes;
        if (usedBytes < limitBytes && !paused.isEmpty()) {
          paused.forEach(account -> account.wakeUp.run());
          paused.clear();
        }
      }
    }

    boolean hasRoom() {
      synchronized (RequestMemory.this) {
        return usedBytes < limitBytes || hasTurn();
      }
    }

    /** If not, the connection is woken when it should ask again. */
    boolean mayRead(boolean hasRequests, int announcedBytes) {
      synchronized (RequestMemory.this) {
        if (usedBytes < limitBytes || (!hasRequests && announcedBytes <= SMALL_REQUEST_BYTES)) {
          stopWaiting();
          return true;
        }
        if (hasRequests) {
          turnUsed = hasTurn();
        } else {
          if (turnUsed) {
            stopWaiting();
          }
          turns.add(this);
          if (hasTurn()) {
            paused.remove(this);
            return true;
          }
        }
        paused.add(this);
        return false;
      }
    }

    void stopWaiting() {
      synchronized (RequestMemory.this) {
        boolean hadTurn = hasTurn();
        paused.remove(this);
        turns.remove(this);
        turnUsed = false;
        if (hadTurn && !turns.isEmpty()) {
          turns.iterator().next().wakeUp.run();
        }
      }
    }

    private boolean hasTurn() {
      return !turns.isEmpty() && turns.iterator().next() == this;
    }
  }
}
