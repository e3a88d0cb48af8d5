package io.frazil.broker.fetch;

import io.frazil.wal.topic.PartitionId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The fetches that wait for partitions to grow. A wake-up must only schedule work. */
final class LongPolls {
  private final Map<PartitionId, Set<Runnable>> waiting = new HashMap<>();

  synchronized void add(Collection<PartitionId> partitions, Runnable wakeUp) {
    for (PartitionId partition : partitions) {
      waiting.computeIfAbsent(partition, unused -> new HashSet<>(2)).add(wakeUp);
    }
  }

  synchronized void remove(Collection<PartitionId> partitions, Runnable wakeUp) {
    for (PartitionId partition : partitions) {
      Set<Runnable> others = waiting.get(partition);
      if (others != null && others.remove(wakeUp) && others.isEmpty()) {
        waiting.remove(partition);
      }
    }
  }

  void wake(Set<PartitionId> grown) {
    Set<Runnable> woken = new HashSet<>();
    synchronized (this) {
      for (PartitionId partition : grown) {
        woken.addAll(waiting.getOrDefault(partition, Set.of()));
      }
    }
    woken.forEach(Runnable::run);
  }
}
