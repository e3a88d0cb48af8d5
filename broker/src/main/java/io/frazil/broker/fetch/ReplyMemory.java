package io.frazil.broker.fetch;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The broker-wide bound on records that are being read for consumers or wait to be sent. As it
 * fills, replies shrink to about one large batch, so a slow consumer slows others but stops none.
 * Only when dozens hold such a reply do further fetches wait.
 */
final class ReplyMemory {
  /** Also what a first batch is taken to weigh until it is read, since it passes every limit. */
  private static final int SMALL_REPLY_BYTES = 1 << 20;

  private static final int SMALL_REPLIES = 64;

  private final int maxReplyBytes;
  private final long limitBytes;
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private long usedBytes;

  ReplyMemory(int maxReplyBytes) {
    this.maxReplyBytes = maxReplyBytes;
    limitBytes = 2L * maxReplyBytes + (long) SMALL_REPLIES * SMALL_REPLY_BYTES;
  }

  /**
   * Takes up to {@code wantedBytes}, and at most half of what is left of two full replies. An empty
   * reply gets no less than a small reply's worth, or nothing if it must {@link #awaitRoom}.
   */
  synchronized int reserve(int wantedBytes, boolean replyIsEmpty) {
    int least = replyIsEmpty && usedBytes < limitBytes ? SMALL_REPLY_BYTES : 0;
    int granted = (int) Math.max(least, Math.min(wantedBytes, maxReplyBytes - usedBytes / 2));
    usedBytes += granted;
    return granted;
  }

  /** Takes more, or with a negative amount gives back. */
  synchronized void adjust(long bytes) {
    usedBytes += bytes;
    wakeThoseThatFit();
  }

  /** Runs {@code wakeUp}, which must only schedule work, when its turn has come. */
  synchronized void awaitRoom(Runnable wakeUp) {
    waiting.add(wakeUp);
    wakeThoseThatFit();
  }

  synchronized void stopWaiting(Runnable wakeUp) {
    waiting.remove(wakeUp);
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  synchronized int waitingFetches() {
    return waiting.size();
  }

  private void wakeThoseThatFit() {
    if (usedBytes < limitBytes && !waiting.isEmpty()) {
      List<Runnable> woken =
          waiting.stream().limit(1 + (limitBytes - usedBytes) / SMALL_REPLY_BYTES).toList();
      woken.forEach(waiting::remove);
      woken.forEach(Runnable::run);
    }
  }
}
