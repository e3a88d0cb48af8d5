package io.frazil.wal.transaction;

import io.frazil.wal.index.Marker;
import java.util.Optional;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;

/**
 * A transactional id and its latest transaction. Its methods are Kafka's rules, free of I/O.
 *
 * @param previous who may repeat the request that replaced them with {@code producer}, if anyone
 * @param startedAt -1 if this producer has begun no transaction
 */
public record Transaction(
    String id,
    ProducerEpoch producer,
    ProducerEpoch previous,
    int timeoutMs,
    TransactionState state,
    long startedAt,
    long updatedAt) {
  private static final long NEVER = -1;

  /** What a request changes: the row, and the marker to write if a transaction ends. */
  record Step(Transaction after, Optional<Marker> marker) {}

  static Transaction fresh(
      String id, ProducerEpoch producer, ProducerEpoch previous, int timeoutMs, long now) {
    return new Transaction(id, producer, previous, timeoutMs, TransactionState.EMPTY, NEVER, now);
  }

  boolean isOpen() {
    return state == TransactionState.ONGOING;
  }

  boolean isOverdue(long now) {
    return isOpen() && startedAt + timeoutMs < now;
  }

  /**
   * Hands the id to a new incarnation, and aborts what the old one left open.
   *
   * @param caller {@link ProducerEpoch#NONE}, unless a producer asks to replace itself
   */
  Step init(ProducerEpoch caller, int newTimeoutMs, long spareProducerId, long now) {
    if (!caller.equals(ProducerEpoch.NONE) && !caller.equals(producer)) {
      if (!caller.equals(previous)) {
        throw fenced(caller);
      }
      return new Step(fresh(id, producer, previous, newTimeoutMs, now), Optional.empty());
    }
    // As in Kafka, the abort takes an epoch of its own.
    ProducerEpoch last =
        isOpen() && !producer.isExhausted() ? producer.next(spareProducerId) : producer;
    return new Step(
        fresh(id, last.next(spareProducerId), caller, newTimeoutMs, now), marker(false, true));
  }

  /** The row once a transaction is open. */
  Transaction open(long now) {
    return isOpen()
        ? this
        : new Transaction(
            id, producer, ProducerEpoch.NONE, timeoutMs, TransactionState.ONGOING, now, now);
  }

  /** Ends the transaction as protocol version 1 does, in the same epoch. */
  Step end(ProducerEpoch caller, boolean commit, long now) {
    require(caller);
    if (!isOpen() && state != outcome(commit)) {
      throw cannotEnd(commit);
    }
    return new Step(
        new Transaction(id, producer, previous, timeoutMs, outcome(commit), startedAt, now),
        marker(commit, false));
  }

  /** Ends the transaction as protocol version 2 does, so that nothing of it can reach the next. */
  Step endEpoch(ProducerEpoch caller, boolean commit, long spareProducerId, long now) {
    if (caller.equals(previous)
        && !caller.equals(ProducerEpoch.NONE)
        && state != TransactionState.EMPTY) {
      if (state == outcome(commit)) {
        return new Step(this, Optional.empty());
      }
      // A commit that finds an abort has lost to the timeout.
      throw commit ? fenced(caller) : cannotEnd(false);
    }
    require(caller);
    // A producer whose sends all failed cannot know whether it has a transaction to abort.
    if (commit && !isOpen()) {
      throw cannotEnd(true);
    }
    return new Step(
        new Transaction(
            id,
            producer.next(spareProducerId),
            producer,
            timeoutMs,
            outcome(commit),
            isOpen() ? startedAt : now,
            now),
        marker(commit, true));
  }

  /** Throws Kafka's error unless the caller is the current producer. */
  void require(ProducerEpoch caller) {
    if (caller.producerId() != producer.producerId()) {
      throw unknown(caller.producerId());
    }
    if (caller.epoch() != producer.epoch()) {
      throw fenced(caller);
    }
  }

  static ApiException unknown(long producerId) {
    return new InvalidPidMappingException(
        "Producer %d does not have this transactional id, which may have expired."
            .formatted(producerId));
  }

  private Optional<Marker> marker(boolean commit, boolean fences) {
    short epoch = (short) (producer.epoch() + (fences ? 1 : 0));
    return isOpen()
        ? Optional.of(new Marker(producer.producerId(), epoch, commit))
        : Optional.empty();
  }

  private static TransactionState outcome(boolean commit) {
    return commit ? TransactionState.COMPLETE_COMMIT : TransactionState.COMPLETE_ABORT;
  }

  private ApiException fenced(ProducerEpoch caller) {
    return new ProducerFencedException(
        "Epoch %d of producer %d is over: its transaction timed out, or another producer took its transactional id."
            .formatted(caller.epoch(), caller.producerId()));
  }

  private ApiException cannotEnd(boolean commit) {
    return new InvalidTxnStateException(
        "Cannot %s a transaction whose state is %s.".formatted(commit ? "commit" : "abort", state));
  }
}
