package io.frazil.lakehouse.stage;

import io.frazil.lakehouse.ledger.Problems;
import io.frazil.lakehouse.ledger.Range;
import io.frazil.lakehouse.ledger.RangeClaims;
import io.frazil.lakehouse.ledger.RangeClaims.Open;
import io.frazil.wal.Wal;
import io.frazil.wal.membership.Member;
import io.frazil.wal.topic.Topic;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Claims ranges of any topic while this broker has room. Topics take turns. */
public final class RangeWorkers {
  private static final Logger LOG = LoggerFactory.getLogger(RangeWorkers.class);

  private final Wal wal;
  private final RangeStager stager;
  private final ConversionSlots slots;
  private final Executor executor;
  private final Set<Long> converting = ConcurrentHashMap.newKeySet();
  private final Map<Uuid, Long> lastTurn = new HashMap<>();
  private long turn;

  public RangeWorkers(Wal wal, RangeStager stager, ConversionSlots slots, Executor executor) {
    this.wal = wal;
    this.stager = stager;
    this.slots = slots;
    this.executor = executor;
  }

  /** Starts what there is room for. {@code whenDone} is told the topic of each range that ends. */
  public void runOnce(Consumer<Uuid> whenDone) {
    if (converting.size() >= slots.count()) {
      return;
    }
    // Taken before the query, so a range that ends meanwhile is not mistaken for an idle one.
    Set<Long> busy = Set.copyOf(converting);
    long self = wal.membership().self().token();
    Set<Long> others =
        wal.membership().live().stream()
            .map(Member::token)
            .filter(token -> token != self)
            .collect(Collectors.toSet());
    List<Open> free =
        wal.database().read(RangeClaims::open).stream()
            .filter(open -> !others.contains(open.claimedBy()) && !busy.contains(open.rangeId()))
            .collect(Collectors.toList());
    lastTurn.keySet().retainAll(free.stream().map(Open::topicId).collect(Collectors.toSet()));
    while (!free.isEmpty() && converting.size() < slots.count()) {
      Open next =
          free.stream()
              .min(Comparator.comparingLong(open -> lastTurn.getOrDefault(open.topicId(), 0L)))
              .orElseThrow();
      free.remove(next);
      lastTurn.put(next.topicId(), ++turn);
      // A topic that is too new for this broker to know waits for the next round.
      Optional<Topic> topic = wal.topics().byId(next.topicId());
      topic
          .flatMap(known -> wal.database().write(handle -> RangeClaims.claim(handle, next, self)))
          .ifPresent(range -> start(topic.get(), range, whenDone));
    }
  }

  private void start(Topic topic, Range range, Consumer<Uuid> whenDone) {
    converting.add(range.id());
    executor.execute(
        () -> {
          try {
            slots.run(() -> stager.stage(topic, range));
          } catch (RuntimeException e) {
            LOG.warn(
                "A range of {} will be converted again: {}", topic.name(), Problems.describe(e));
          } finally {
            converting.remove(range.id());
            whenDone.accept(topic.id());
          }
        });
  }
}
