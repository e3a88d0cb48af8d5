package io.frazil.lakehouse.ledger;

import io.frazil.lakehouse.progress.PartitionOffsets;
import java.time.Instant;
import java.util.Optional;
import org.apache.kafka.common.Uuid;

/**
 * A stretch of a topic that one broker converts. Each starts where the one before it ends.
 *
 * @param to exclusive
 * @param problem why its conversion failed; it is not tried again until the committer says so
 */
public record Range(
    long id,
    Uuid topicId,
    String tableUuid,
    PartitionOffsets from,
    PartitionOffsets to,
    Optional<String> problem,
    Optional<Instant> stagedAt) {

  /** The problem of a range that its committer is to halve. */
  public static final String TOO_MANY_FILES = "Its rows fall into too many partitions.";

  public boolean needsHalving() {
    return problem.filter(TOO_MANY_FILES::equals).isPresent();
  }
}
