package io.frazil.wal.sequence;

import org.apache.kafka.common.errors.ApiException;

/** What becomes of one batch. */
public sealed interface Verdict {
  /** It enters the log. */
  record Accepted(long baseOffset) implements Verdict {}

  /** It is in the log already. */
  record Duplicate(long baseOffset) implements Verdict {}

  /** It stays out, and the producer is told why. */
  record Refused(ApiException error) implements Verdict {}
}
