package io.frazil.wal.sequence;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.UnknownProducerIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Assigns offsets and enforces idempotence, as Kafka does but for one rule: a producer that a
 * partition does not know must start at sequence 0. Kafka takes any sequence there. With uploads
 * that overlap, that would let a second batch in after the first had failed, and lose the first.
 */
public final class Sequencer {
  /**
   * The outcome for a run of batches.
   *
   * @param verdicts one for each batch, in order
   * @param producers the states that changed
   */
  public record Decision(List<Verdict> verdicts, Map<ProducerKey, ProducerState> producers) {}

  private final Map<Long, Long> ends;
  private final Map<ProducerKey, ProducerState> known;
  private final Map<ProducerKey, ProducerState> changed = new HashMap<>();

  private Sequencer(Map<Long, Long> ends, Map<ProducerKey, ProducerState> known) {
    this.ends = new HashMap<>(ends);
    this.known = known;
  }

  /**
   * Judges the batches in order. Changes none of its arguments.
   *
   * @param ends the next offset of each partition that takes appends, by key
   */
  public static Decision decide(
      List<BatchFacts> batches, Map<Long, Long> ends, Map<ProducerKey, ProducerState> producers) {
    Sequencer sequencer = new Sequencer(ends, producers);
    List<Verdict> verdicts = new ArrayList<>(batches.size());
    for (BatchFacts batch : batches) {
      verdicts.add(sequencer.judge(batch));
    }
    return new Decision(verdicts, sequencer.changed);
  }

  private Verdict judge(BatchFacts batch) {
    Long end = ends.get(batch.partitionKey());
    if (end == null) {
      return new Verdict.Refused(new UnknownTopicOrPartitionException("The topic was deleted."));
    }

    Verdict verdict = batch.isIdempotent() ? checkSequence(batch, end) : new Verdict.Accepted(end);
    if (verdict instanceof Verdict.Accepted) {
      ends.put(batch.partitionKey(), end + batch.offsetCount());
    }
    return verdict;
  }

  private Verdict checkSequence(BatchFacts batch, long end) {
    ProducerKey producer = batch.producer();
    ProducerState state = changed.getOrDefault(producer, known.get(producer));
    if (state == null || batch.epoch() > state.epoch()) {
      if (batch.firstSequence() != 0) {
        return state == null ? unknownProducer(batch) : outOfOrder(batch, 0);
      }
      changed.put(producer, ProducerState.startingWith(batch, end));
      return new Verdict.Accepted(end);
    }
    if (batch.epoch() < state.epoch()) {
      return new Verdict.Refused(
          new InvalidProducerEpochException(
              "Producer %d sent epoch %d, but has reached epoch %d in this partition."
                  .formatted(batch.producerId(), batch.epoch(), state.epoch())));
    }
    OptionalLong earlier = state.offsetOf(batch);
    if (earlier.isPresent()) {
      return new Verdict.Duplicate(earlier.getAsLong());
    }
    if (batch.firstSequence() != state.nextSequence()) {
      return outOfOrder(batch, state.nextSequence());
    }
    changed.put(producer, state.after(batch, end));
    return new Verdict.Accepted(end);
  }

  private static Verdict unknownProducer(BatchFacts batch) {
    return new Verdict.Refused(
        new UnknownProducerIdException(
            "Producer %d is unknown to this partition, so it must start at sequence 0, not %d."
                .formatted(batch.producerId(), batch.firstSequence())));
  }

  private static Verdict outOfOrder(BatchFacts batch, int expected) {
    return new Verdict.Refused(
        new OutOfOrderSequenceException(
            "Producer %d, in epoch %d, sent sequence %d where %d comes next."
                .formatted(batch.producerId(), batch.epoch(), batch.firstSequence(), expected)));
  }
}
