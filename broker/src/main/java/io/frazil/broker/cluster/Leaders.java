package io.frazil.broker.cluster;

import io.frazil.wal.membership.Member;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * Spreads partitions over brokers by rendezvous hash. Brokers agree without talking, and one that
 * comes or goes moves only its own share.
 */
final class Leaders {
  private Leaders() {}

  static int of(Uuid topicId, int partition, List<Member> brokers) {
    long seed =
        mix(mix(topicId.getMostSignificantBits() ^ topicId.getLeastSignificantBits()) + partition);
    int leader = -1;
    long highest = Long.MIN_VALUE;
    for (Member broker : brokers) {
      long weight = mix(seed + broker.brokerId());
      if (weight >= highest) {
        highest = weight;
        leader = broker.brokerId();
      }
    }
    return leader;
  }

  /** The finalizer of SplitMix64. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }
}
