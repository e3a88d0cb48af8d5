package io.frazil.broker.fetch;

/**
 * The broker-wide bound on records that are being read for consumers or wait to be sent. As it
 * fills, replies shrink, down to a single batch, so a slow consumer slows others but stops none.
 */
final class ReplyMemory {
  private static final int FULL_REPLIES = 4;

  private final long limitBytes;
  private long usedBytes;

  ReplyMemory(int maxReplyBytes) {
    limitBytes = (long) FULL_REPLIES * maxReplyBytes;
  }

  /** Takes up to {@code wantedBytes}, and at most a quarter of what is free. */
  synchronized int reserve(int wantedBytes) {
    int granted = (int) Math.max(0, Math.min(wantedBytes, (limitBytes - usedBytes) / FULL_REPLIES));
    usedBytes += granted;
    return granted;
  }

  /** Takes more, or with a negative amount gives back. */
  synchronized void adjust(long bytes) {
    usedBytes += bytes;
  }

  synchronized long usedBytes() {
    return usedBytes;
  }
}
