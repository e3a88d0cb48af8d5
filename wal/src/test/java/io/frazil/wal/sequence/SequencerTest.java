package io.frazil.wal.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class SequencerTest {
  private static final long SEQUENCES = 1L << 31;

  private final Map<Long, Long> ends = new HashMap<>(Map.of(0L, 0L, 1L, 0L));
  private final Map<ProducerKey, ProducerState> states = new HashMap<>();

  private static BatchFacts batch(int epoch, int sequence, int count) {
    return new BatchFacts(0, count, 7, (short) epoch, sequence, false);
  }

  /** Decides, stores the outcome as a commit would, and describes each verdict. */
  private List<String> commit(List<BatchFacts> batches) {
    Sequencer.Decision decision = Sequencer.decide(batches, Map.copyOf(ends), Map.copyOf(states));
    decision
        .producers()
        .forEach(
            (key, state) ->
                states.put(key, ProducerState.fromBytes(state.epoch(), state.recentAsBytes())));
    List<String> outcomes = new ArrayList<>();
    for (int i = 0; i < batches.size(); i++) {
      Verdict verdict = decision.verdicts().get(i);
      if (verdict instanceof Verdict.Accepted accepted) {
        ends.merge(batches.get(i).partitionKey(), (long) batches.get(i).offsetCount(), Long::sum);
        outcomes.add("new " + accepted.baseOffset());
      } else if (verdict instanceof Verdict.Duplicate duplicate) {
        outcomes.add("again " + duplicate.baseOffset());
      } else {
        outcomes.add(Errors.forException(((Verdict.Refused) verdict).error()).name());
      }
    }
    return outcomes;
  }

  @Test
  void sequencesWrapAround() {
    int max = Integer.MAX_VALUE;
    assertThat(
            commit(List.of(batch(0, 0, max), batch(0, max, 3), batch(0, max, 3), batch(0, 2, 1))))
        .containsExactly("new 0", "new " + max, "again " + max, "new " + (max + 3L));
  }

  @Test
  void aNewEpochStartsAtZeroAndFencesTheOld() {
    assertThat(commit(List.of(batch(0, 0, 1), batch(1, 1, 1), batch(1, 0, 1), batch(0, 0, 1))))
        .containsExactly(
            "new 0", "OUT_OF_ORDER_SEQUENCE_NUMBER", "new 1", "INVALID_PRODUCER_EPOCH");
  }

  @Test
  void refusesDeletedPartitions() {
    assertThat(commit(List.of(new BatchFacts(9, 1, -1, (short) -1, -1, false))))
        .containsExactly("UNKNOWN_TOPIC_OR_PARTITION");
  }

  /** However batches are cut into commits, the verdicts are those of a scan of the whole log. */
  @Property(tries = 200, seed = "20270102")
  void agreesWithAModelThatKeepsNoState(@ForAll long seed) {
    SequencerTest fresh = new SequencerTest();
    Random random = new Random(seed);
    Model model = new Model();
    for (int commit = 0; commit < 30; commit++) {
      List<BatchFacts> batches = new ArrayList<>();
      List<String> expected = new ArrayList<>();
      for (int left = random.nextInt(8); left > 0; left--) {
        BatchFacts batch = model.plausibleBatch(random);
        batches.add(batch);
        expected.add(model.append(batch));
      }
      assertThat(fresh.commit(batches)).isEqualTo(expected);
    }
  }

  private static final class Model {
    private record Entry(BatchFacts batch, long offset) {}

    private final List<Entry> log = new ArrayList<>();

    BatchFacts plausibleBatch(Random random) {
      long partition = random.nextInt(2);
      long producer = random.nextInt(3) - 1;
      List<Entry> history = history(partition, producer);
      if (!history.isEmpty() && random.nextInt(4) == 0) {
        return history.get(Math.max(0, history.size() - 1 - random.nextInt(8))).batch();
      }
      BatchFacts last =
          history.isEmpty() ? batch(0, 0, 0) : history.get(history.size() - 1).batch();
      int epoch = last.epoch() + (random.nextInt(12) == 0 ? random.nextInt(3) - 1 : 0);
      int sequence = random.nextInt(6) == 0 ? random.nextInt(3) : after(last);
      int count = random.nextInt(10) == 0 ? (1 << 30) + random.nextInt(3) : 1 + random.nextInt(3);
      return new BatchFacts(partition, count, producer, (short) epoch, sequence, false);
    }

    String append(BatchFacts batch) {
      if (batch.producerId() >= 0) {
        List<Entry> history = history(batch.partitionKey(), batch.producerId());
        if (history.isEmpty()) {
          return batch.firstSequence() == 0 ? accept(batch) : "UNKNOWN_PRODUCER_ID";
        }
        BatchFacts last = history.get(history.size() - 1).batch();
        if (batch.epoch() < last.epoch()) {
          return "INVALID_PRODUCER_EPOCH";
        }
        for (Entry entry : history.subList(Math.max(0, history.size() - 5), history.size())) {
          if (entry.batch().equals(batch)) {
            return "again " + entry.offset();
          }
        }
        if (batch.firstSequence() != (batch.epoch() == last.epoch() ? after(last) : 0)) {
          return "OUT_OF_ORDER_SEQUENCE_NUMBER";
        }
      }
      return accept(batch);
    }

    private String accept(BatchFacts batch) {
      long offset =
          log.stream()
              .filter(entry -> entry.batch().partitionKey() == batch.partitionKey())
              .mapToLong(entry -> entry.batch().offsetCount())
              .sum();
      log.add(new Entry(batch, offset));
      return "new " + offset;
    }

    private List<Entry> history(long partition, long producer) {
      return log.stream()
          .filter(entry -> entry.batch().producer().equals(new ProducerKey(partition, producer)))
          .toList();
    }

    private static int after(BatchFacts batch) {
      return (int) (((long) batch.firstSequence() + batch.offsetCount()) % SEQUENCES);
    }
  }
}
